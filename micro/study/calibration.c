#include "study/calibration.h"

#include <math.h>

#include "os/progress.h"
#include "result/read.h"

static const double SHORT_SECONDS = 2, LONG_SECONDS = 10;

static const struct trial_kind {
    const char *name;
    slowdown planted;
    size_t repeats;
    bool needs_small_loop;
} kinds[] = {
    {"identical", {0}, 3},
    {"2%", {0.02}, 1},
    {"1%", {0.01}, 1, true},
    {"lumps", {0.1, 1e-3}, 1, true},
};

// The trials of one kind on one workload.
typedef struct {
    const workload *raced;
    const struct trial_kind *kind;
    workspace **shared;
    double seconds;
    size_t trials, verdicts[VERDICT_UNSURE + 1];
} series;

static size_t plan_series(series *all, const calibration *asked, workspace **workspaces) {
    size_t count = 0;
    for (size_t i = 0; i < asked->workload_count; i++) {
        const workload *raced = &asked->workloads[i];
        for (const struct trial_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
            if (asked->kinds.count ? !text_list_has(&asked->kinds, kind->name)
                                   : kind->needs_small_loop && !raced->is_small_loop)
                continue;
            bool is_short = raced->is_small_loop || kind->planted.share == 0;
            double chosen = raced->model.options.seconds;
            all[count++] = (series){raced, kind, &workspaces[i],
                                    chosen > 0 ? chosen
                                    : is_short ? SHORT_SECONDS
                                               : LONG_SECONDS};
        }
    }
    return count;
}

static json_t *section_of(const series *all, size_t count) {
    json_t *rows = json_array();
    for (const series *one = all; one < all + count; one++) {
        json_t *row = json_pack("{sssfsI}", "planted", one->kind->name, "seconds", one->seconds,
                                "trials", (json_int_t)one->trials);
        set_text(row, "workload", one->raced->name);
        for (verdict judged = VERDICT_FASTER; judged <= VERDICT_UNSURE; judged++)
            set_integer(row, verdict_name(judged), (double)one->verdicts[judged]);
        json_array_append_new(rows, row);
    }
    json_t *section = json_pack("{so}", "kinds", rows);
    set_text(section, "case", case_title(case_entry(all->raced->model.cases)));
    set_text(section, "variant", all->raced->model.cases->variants->name);
    return section;
}

// Where there are several builds, every ordered pair of them has its turn.
static plan plan_trial(const series *one) {
    const case_plan *model = one->raced->model.cases;
    size_t builds = model->variant_count, first = one->trials % builds,
           step = builds > 1 ? 1 + one->trials / builds % (builds - 1) : 0;
    variant_plan *twins = arena_alloc(2, sizeof *twins);
    twins[0] = model->variants[first];
    twins[1] = model->variants[(first + step) % builds];
    twins[1].planted = one->kind->planted;
    plan trial;
    plan_derive(&trial, &one->raced->model, twins, 2)->seconds = one->seconds;
    return trial;
}

// Gives whether the calibration can go on.
static bool run_trial(series *one, const run_listener *listener, status *outcome, reason *why) {
    plan trial = plan_trial(one);
    listener->starting(
        listener->context,
        text_format("%s %s", one->raced->name ?: trial.cases->declared->name, one->kind->name));
    json_t *result = NULL;
    if (!*one->shared)
        *outcome = workspace_open(one->shared, &trial, why);
    if (*outcome == STATUS_OK)
        *outcome = run_plan(&result, &trial, *one->shared, NULL, why);
    if (*outcome != STATUS_OK || !result_case(result, 0))
        return false;
    verdict found = variant_result_of(case_variant(result_case(result, 0), 1))->verdict;
    if (found <= VERDICT_BASELINE) {
        listener->finished(listener->context, result);
        return false;
    }
    one->trials++;
    one->verdicts[found]++;
    return true;
}

static void announce(const series *all, size_t count, size_t trials) {
    double seconds = 0;
    size_t total = 0;
    for (const series *one = all; one < all + count; one++) {
        total += trials * one->kind->repeats;
        seconds += (double)(trials * one->kind->repeats) * one->seconds;
    }
    fprintf(stderr, "%zu trials take about %.0f min. Ctrl-C gives the rates so far.\n", total,
            ceil(seconds / 60));
    progress_plan(total, seconds / (double)total);
}

status calibration_run(const calibration *asked, const workspace *shared,
                       const run_listener *listener, reason *why) {
    // One for each workload, so that each keeps its input.
    workspace **workspaces = arena_alloc(asked->workload_count, sizeof(workspace *));
    series *all = arena_alloc(asked->workload_count * COUNT_OF(kinds), sizeof *all);
    size_t count = plan_series(all, asked, workspaces);
    announce(all, count, asked->trials);
    status outcome = STATUS_OK;
    bool going = true;
    // The series take turns, so that each meets the machine in every mood.
    for (size_t turn = 0; going && turn < asked->trials * count; turn++) {
        series *one = &all[turn % count];
        for (size_t i = 0; going && i < one->kind->repeats; i++)
            if ((going = run_trial(one, listener, &outcome, why)))
                run_tell(listener, shared, "calibration", section_of(all, count));
    }
    for (size_t i = 0; i < asked->workload_count; i++)
        if (workspaces[i])
            workspace_close(workspaces[i]);
    return outcome;
}
