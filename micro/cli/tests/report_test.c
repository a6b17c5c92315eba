#include <stdlib.h>
#include <unistd.h>

#include "base/check.h"
#include "os/binary.h"
#include "result/read.h"
#include "testing/run.h"

USER_SUITE(report);

#define RELEASED "\"$KEPT/released_run.json\""

Test(report, a_cut_foreign_or_newer_file_gets_a_clear_message) {
    static const char *const files[][2] = {
        {"head -c 1000 " RELEASED, "is cut short"},
        {"printf '{\"a\": tr'", "is cut short"},
        {"printf '{\"a\": \"\\303'", "is cut short"},
        {"true", "is empty"},
        {"echo name,time", "is not a result file"},
        {"echo '{\"results\": []}'", "is not a result file"},
        {"echo '{\"benchmarks\": []}'", "Google Benchmark's format"},
        {"sed 's/\"schema\": 1/\"schema\": 2/' " RELEASED, "from a newer assay"},
        {"sed 's/\"unit\":/unit:/' " RELEASED, "is not valid JSON: line"},
        {"cat " RELEASED " " RELEASED, "is not valid JSON"},
        {"sed 's/\"ns_per_unit\": /&-/' " RELEASED,
         "variant 1 of alloc/fixed size=16 has a bad \"ns_per_unit\""},
    };
    run_shell("\"$ASSAY\" report " RELEASED " -o page; cp page kept");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        outcome ran = run_shell(text_format("%s >bad; \"$ASSAY\" report bad -o page", files[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, files[i][1]);
        ran = run_shell("cmp page kept && echo kept; \"$ASSAY\" compare " RELEASED " bad");
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, files[i][1]);
        cr_assert_str_eq(ran.out, "kept\n");
    }
}

Test(report, a_file_saved_on_windows_reads_like_a_clean_one) {
    const char *clean = run_shell("\"$ASSAY\" report " RELEASED " -o -").out;
    ASSERT_HAS(clean, "<code>slab</code> is 1.91 times as fast as <code>system</code>");
    ASSERT_HAS(clean, "the sum is wrong");
    outcome ran = run_shell("iconv -t UTF-16 " RELEASED " >wide; \"$ASSAY\" report wide -o -");
    ASSERT_HAS(ran.err, "it is not JSON in UTF-8");
    cr_assert_str_eq(run_shell("{ printf '\\357\\273\\277'; sed 's/$/\\r/' " RELEASED
                               "; } >saved; \"$ASSAY\" report saved -o -")
                         .out,
                     clean);
}

Test(report, does_not_overwrite_its_input) {
    outcome ran = run_shell("cp " RELEASED " r.json; \"$ASSAY\" report r.json -o ./r.json");
    ASSERT_STATUS(ran, 2);
    cr_assert_eq(number_at(ran.results, "schema"), 1);
}

Test(report, csv_keeps_formulas_and_control_characters_as_text) {
    write_scratch_json(
        "in.json",
        "{'schema':1,'cases':[{'name':'@a','unit':'x\\ty','variants':[{'name':' "
        "=SUM(1,\\'2\\')\\r\\n',"
        "'gate':'pass','ns_per_unit':2.5,'phases':{'+p':-1}},{'name':'-b','gate':'skipped'}]}]}");
    text_list lines =
        text_split(run_shell("\"$ASSAY\" report in.json -o out.CSV && cat out.CSV").out, '\n');
    cr_assert_eq(lines.count, 4);
    ASSERT_HAS(lines.items[0], ",page_faults_per_unit,\"phases.+p\"");
    cr_assert_str_eq(
        lines.items[1],
        "\"'@a\",,,\"x\\x09y\",\"' =SUM(1,\"\"2\"\")\\x0d\\x0a\",\"pass\",,,2.5,,,,,,,,-1");
    cr_assert_str_eq(lines.items[2], "\"'@a\",,,\"x\\x09y\",\"'-b\",\"skipped\",,,,,,,,,,,");
}

Test(report, google_benchmarks_format_has_one_row_for_each_name) {
    outcome ran = run_shell("\"$ASSAY\" run test/sum --load \"$FIXTURES/cases.so\" --variants "
                            "right,right,wrong --set count=5,5 "
                            "--time 0.01 --json in.json; \"$ASSAY\" report in.json -o r.json");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "left out: 2");
    text_list names = {0};
    FOR_EACH (row, ran.results, "benchmarks") {
        cr_assert(text_list_add_new(&names, text_at(row, "name")));
        cr_assert(number_at(row, "real_time") > 0 && number_at(row, "cpu_time") > 0 &&
                  number_at(row, "iterations") > 1);
        cr_assert_str_eq(text_at(row, "time_unit"), "ns");
    }
    cr_assert_eq(names.count, 4);
    cr_assert_str_eq(names.items[0], "test/sum/count:5/right");
}

// The page is the same in every flavour, and a browser is slow to start.
#if !CHECKED
#define ODD_NAME "<img src=x onerror=alert(1)>&amp;\\\"</pre>\\u001b"

// Real results of every kind in one file, with markup in place of a variant, a phase and a switch.
static void write_everything(void) {
    outcome ran = run_assay("ablate test/switches --variants plain,plain:b=1:c=1 --time 0.1");
    json_t *all = json_incref(ran.results);
    static const char *const more[] = {
        "run test/sum --variants right,resident,wrong,absent --set count=10,100,1000 --time 0.01",
        "run test/switches --variants plain,plain:b=1 --counters --time 0.01"};
    for (size_t i = 0; i < COUNT_OF(more); i++)
        json_array_extend(json_at(all, "cases"), json_at(run_assay(more[i]).results, "cases"));
    char *text = json_dumps(all, 0);
    write_scratch_file("plain.json", text, strlen(text));
    free(text);
    json_decref(all);
    const char *odd = text_replace(text_replace(ODD_NAME, '\\', "\\\\"), '&', "\\&");
    ran = run_shell(text_format(
        "sed -E 's#\"(resident|wrong|sort|c|sum)\"#\"\\1%s\"#g' plain.json >all.json && "
        "\"$ASSAY\" report all.json -o report.html",
        odd));
    ASSERT_STATUS(ran, 0);
}

Test(report, reads_well_in_a_browser) {
    const char *browser =
        find_program("chromium") ? find_program("chromium") : find_program("google-chrome");
    if (!browser)
        cr_skip_test("chromium is not installed");
    write_everything();
    const char frames[] =
        "<iframe src=report.html width=360></iframe><iframe src=report.html width=1200></iframe>"
        "<script src=browser_probe.js></script>";
    write_scratch_file("probe.html", frames, strlen(frames));
    static const char *const schemes[] = {"dark", "light"};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        outcome ran = run_shell(
            text_format("cp \"$KEPT/browser_probe.js\" . && HOME=$DIR timeout 200 %s --headless %s "
                        "--disable-gpu --disable-quic --no-first-run "
                        "--disable-background-networking --disable-component-update --disable-sync "
                        "--user-data-dir=profile "
                        "--allow-file-access-from-files --blink-settings=preferredColorScheme=%zu "
                        "--dump-dom \"file://$DIR/probe.html\"",
                        text_shell_word(browser), geteuid() == 0 ? "--no-sandbox" : "", i));
        ASSERT_HAS(ran.out, text_format("360 %s: fine; 1200 %s: fine", schemes[i], schemes[i]));
    }
}
#endif
