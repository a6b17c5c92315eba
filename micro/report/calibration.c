#include "report/calibration.h"

#include "report/format.h"
#include "study/calibration.h"

static const double RATE_CONFIDENCE = 0.95;

static const struct {
    const char *text;
    trial_kind of;
    const char *verdicts;
    double target;
    bool at_most;
} rates[] = {
    {"identical code called faster or slower", IDENTICAL, "faster slower", 0.01, true},
    {"identical code called same", IDENTICAL, "same", 0.75},
    {"a planted 2% found", TWO_PERCENT, "slower", 0.95},
    {"a planted 1% found", ONE_PERCENT, "slower", 0.9},
    {"10% more work in rare lumps found", LUMPS, "slower", 0.95},
};

void calibration_print(FILE *out, const json_t *section) {
    fprintf(out, "%s, %s against itself\n", text_printable(get_text(section, "case")),
            text_printable(get_text(section, "variant")));
    grid table = {"lrrlll", text_split("outcome,within,trials,rate [95% interval],target,", ',')};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const json_t *seen = json_array_get(json_object_get(section, "kinds"), rates[i].of);
        size_t trials = (size_t)get_number(seen, "trials"), hits = 0;
        if (trials == 0)
            continue;
        text_list verdicts = text_split(rates[i].verdicts, ' ');
        for (size_t v = 0; v < verdicts.count; v++)
            hits += (size_t)get_number(seen, verdicts.items[v]);
        interval rate = stats_rate(hits, trials, RATE_CONFIDENCE);
        bool met = rates[i].at_most ? rate.value <= rates[i].target : rate.value >= rates[i].target;
        grid_add(&table, "%s", rates[i].text);
        grid_add(&table, "%g s", get_number(seen, "seconds"));
        grid_add(&table, "%zu of %zu", hits, trials);
        grid_add(&table, "%.1f%% [%.1f, %.1f]", 100 * rate.value, 100 * rate.low, 100 * rate.high);
        grid_add(&table, "at %s %g%%", rates[i].at_most ? "most" : "least", 100 * rates[i].target);
        grid_add(&table, "%s", met ? "met" : "missed");
    }
    grid_print(out, &table);
}
