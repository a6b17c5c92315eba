#include "report/memory/figures.h"

#include <stdlib.h>

#include "testing/run.h"

USER_SUITE(memory_views);

// Its peak is 64 MiB. What stays resident is given in MiB.
static json_t *rested(const char *name, const char *judged, double least, double most) {
    json_t *variant =
        json_pack("{ss ss ss sf si si}", "name", name, "gate", "pass", "verdict", judged,
                  "ns_per_unit", 4.0, "peak_live_bytes", 60 << 20, "live_bytes", 2 << 20);
    const double figures[] = {least, most, least};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        memory_note(variant, &memory_measures[MEMORY_PEAK], 64 << 20);
        memory_note(variant, &memory_measures[MEMORY_RESIDENT], figures[i] * (1 << 20));
    }
    return variant;
}

static json_t *case_of(int threads, json_t *variant) {
    json_t *entry = json_pack("{ss s{si} ss si s[oo]}", "name", "a/b", "params", "threads", threads,
                              "unit", "call", "cores", MIN(threads, 2), "variants",
                              rested("base", "baseline", 10, 10), variant);
    memory_conclude(entry);
    return entry;
}

static void write_results(const char *name, json_t *cases) {
    json_t *results = json_pack("{si so}", "schema", 1, "cases", cases);
    char *text = json_dumps(results, 0);
    write_scratch_file(name, text, strlen(text));
    free(text);
    json_decref(results);
}

static void write_one(const char *name, double least, double most) {
    write_results(name, json_pack("[o]", case_of(1, rested("<b>", "same", least, most))));
}

static const char *view(const char *format) {
    return run_shell(text_format("\"$ASSAY\" report in.json --format %s -o -", format)).out;
}

Test(memory_views, every_format_has_the_figures_and_their_verdicts) {
    write_one("in.json", 30, 40);
    const char *markdown = view("markdown"), *html = view("html"), *csv = view("csv");
    ASSERT_HAS(markdown, "| `<b>` | 64.0 | x1.00 | same | 40.0 | x4.00 | larger |");
    ASSERT_HAS(markdown, "60.0 MiB are live at the peak, and 2.00 MiB at the end");
    ASSERT_HAS(markdown, "`<b>`: resident memory varies from 30.0 to 40.0 MiB");
    ASSERT_HAS(html, "larger</span> <span>40.0 MiB</span> <span>x4.00</span>");
    ASSERT_HAS(html, "<code>&lt;b&gt;</code>: resident memory varies");
    ASSERT_HAS(csv, ",peak_ratio,peak_verdict,resident_bytes,resident_ratio,resident_verdict,"
                    "peak_live_bytes,live_bytes\n");
    ASSERT_HAS(csv, ",1,\"same\",41943040,4,\"larger\",62914560,2097152\n");
}

Test(memory_views, compare_finds_a_regression_in_what_stays_resident) {
    static const struct {
        double least, most;
        int status;
        const char *tally;
    } trials[] = {{30, 30, 3, "1 regression, 0 improvements, 0 unsure"},
                  {10, 10, 0, "0 regressions, 1 improvement, 0 unsure"},
                  {20, 30, 0, "0 regressions, 0 improvements, 1 unsure"},
                  {20.5, 20.5, 0, "0 regressions, 0 improvements, 0 unsure"}};
    write_one("old.json", 20, 20);
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        write_one("new.json", trials[i].least, trials[i].most);
        outcome ran = run_shell("\"$ASSAY\" compare old.json new.json");
        ASSERT_STATUS(ran, trials[i].status);
        ASSERT_HAS(ran.out, trials[i].tally);
        ASSERT_HAS(ran.out, "20.0 MiB");
    }
}

Test(memory_views, a_sweep_over_threads_draws_throughput_and_memory) {
    json_t *cases = json_array();
    for (int threads = 1; threads <= 4; threads *= 2) {
        json_t *variant = rested("mine", "same", 20 * threads, 20 * threads);
        set_number(variant, "ns_per_unit", 4.0 / threads);
        json_array_append_new(cases, case_of(threads, variant));
    }
    write_results("in.json", cases);
    const char *html = view("html");
    ASSERT_HAS(html, "throughput, in million calls a second, by threads");
    ASSERT_HAS(html, "<td class=l>4</td><td class=r>250</td><td class=r>1000</td>");
    ASSERT_HAS(html, "From 4 on, the threads take turns on 2 CPUs");
    ASSERT_HAS(html, "resident MiB, by threads");
    ASSERT_HAS(html, "<td class=l>4</td><td class=r>10.0</td><td class=r>80.0</td>");
}
