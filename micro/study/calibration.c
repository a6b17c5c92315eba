#include "study/calibration.h"

#include <math.h>

#include "os/progress.h"
#include "result/read.h"

static const struct {
    const char *name;
    slowdown planted;
    double seconds;
} kinds[TRIAL_KINDS] = {
    [IDENTICAL] = {"identical", {0}, 2},
    [TWO_PERCENT] = {"2%", {0.02}, 2},
    [ONE_PERCENT] = {"1%", {0.01}, 5},
    [LUMPS] = {"lumps", {0.1, 1e-3}, 2},
};

// The kinds take turns, so that each meets the machine in every mood.
static const trial_kind cycle[] = {IDENTICAL,   TWO_PERCENT, IDENTICAL,
                                   ONE_PERCENT, IDENTICAL,   LUMPS};

typedef struct {
    size_t trials, verdicts[VERDICT_UNSURE + 1];
} outcomes;

static double seconds_of(const plan *model, trial_kind which) {
    return model->options.seconds > 0 ? model->options.seconds : kinds[which].seconds;
}

static json_t *section_of(const plan *model, const outcomes *seen) {
    json_t *rows = json_array();
    for (trial_kind which = 0; which < TRIAL_KINDS; which++) {
        json_t *row = json_pack("{sssfsI}", "planted", kinds[which].name, "seconds",
                                seconds_of(model, which), "trials", (json_int_t)seen[which].trials);
        for (verdict judged = VERDICT_FASTER; judged <= VERDICT_UNSURE; judged++)
            set_integer(row, verdict_name(judged), (double)seen[which].verdicts[judged]);
        json_array_append_new(rows, row);
    }
    json_t *section = json_pack("{so}", "kinds", rows);
    set_text(section, "case", case_title(case_entry(model->cases)));
    set_text(section, "variant", model->cases->variants->name);
    return section;
}

status calibration_run(const plan *model, size_t trials, workspace *shared,
                       const run_listener *listener, reason *why) {
    size_t length = COUNT_OF(cycle), count = length * trials;
    double each = 0;
    for (size_t i = 0; i < length; i++)
        each += seconds_of(model, cycle[i]) / (double)length;
    fprintf(stderr, "%zu trials take about %.0f min. Ctrl-C gives the rates so far.\n", count,
            ceil(each * (double)count / 60));
    progress_plan(count, each);
    outcomes seen[TRIAL_KINDS] = {0};
    for (size_t i = 0; i < count; i++) {
        trial_kind which = cycle[i % length];
        variant_plan *twins = arena_alloc(2, sizeof *twins);
        twins[0] = twins[1] = *model->cases->variants;
        twins[1].planted = kinds[which].planted;
        plan trial;
        plan_derive(&trial, model, twins, 2)->seconds = seconds_of(model, which);
        listener->starting(listener->context, kinds[which].name);
        json_t *result;
        status outcome = run_plan(&result, &trial, shared, NULL, why);
        if (outcome != STATUS_OK || !result_case(result, 0))
            return outcome;
        verdict found = variant_result_of(case_variant(result_case(result, 0), 1))->verdict;
        if (found <= VERDICT_BASELINE) {
            listener->finished(listener->context, result);
            break;
        }
        seen[which].trials++;
        seen[which].verdicts[found]++;
        run_tell(listener, shared, "calibration", section_of(model, seen));
    }
    return STATUS_OK;
}
