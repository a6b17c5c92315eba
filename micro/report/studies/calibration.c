#include "report/studies/calibration.h"

#include "report/format.h"

static const double RATE_CONFIDENCE = 0.95;

static const struct rate {
    const char *text, *planted, *verdicts;
    double target; // or 0
    bool at_most;
} rates[] = {
    {"identical code called faster or slower", "identical", "faster slower", 0.003, true},
    {"identical code called same", "identical", "same"},
    {"a planted 2% found", "2%", "slower", 0.95},
    {"a planted 1% found", "1%", "slower", 0.95},
    {"a planted 1% called same", "1%", "same", 0.003, true},
    {"10% more work in rare lumps found", "lumps", "slower", 0.95},
};

static void add_rate(grid *table, const struct rate *wanted, const json_t *seen) {
    size_t trials = (size_t)get_number(seen, "trials"), hits = 0;
    text_list verdicts = text_split(wanted->verdicts, ' ');
    for (size_t i = 0; i < verdicts.count; i++)
        hits += (size_t)get_number(seen, verdicts.items[i]);
    interval rate = stats_rate(hits, trials, RATE_CONFIDENCE);
    bool met = wanted->at_most ? rate.value <= wanted->target : rate.value >= wanted->target;
    bool is_settled = wanted->target < rate.low || wanted->target > rate.high;
    grid_add(table, "%s", get_text(seen, "workload"));
    grid_add(table, "%s", wanted->text);
    grid_add(table, "%g s", get_number(seen, "seconds"));
    grid_add(table, "%zu of %zu", hits, trials);
    grid_add(table, "%.1f%% [%.1f, %.1f]", 100 * rate.value, 100 * rate.low, 100 * rate.high);
    grid_add(table, "%s",
             wanted->target > 0
                 ? text_format("at %s %g%%: %s%s", wanted->at_most ? "most" : "least",
                               100 * wanted->target, met ? "met" : "missed",
                               is_settled ? "" : " so far")
                 : "");
}

const char *calibration_title(const json_t *section) {
    return *get_text(json_array_get(json_object_get(section, "kinds"), 0), "workload")
               ? "Each workload against itself"
               : text_format("%s, %s against itself", get_text(section, "case"),
                             get_text(section, "variant"));
}

void calibration_print(FILE *out, const json_t *section) {
    fprintf(out, "%s\n", text_printable(calibration_title(section)));
    grid table = {"llrrll", text_split(",outcome,within,trials,rate [95% interval],target", ',')};
    FOR_EACH (seen, section, "kinds") {
        for (const struct rate *one = rates; one < rates + COUNT_OF(rates); one++)
            if (has_text(seen, "planted", one->planted) && get_number(seen, "trials") > 0)
                add_rate(&table, one, seen);
    }
    grid_print(out, &table);
}
