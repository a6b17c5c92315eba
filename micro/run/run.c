#include "run/run.h"

#include "os/cpus.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "result/read.h"
#include "run/programs/runner.h"
#include "run/programs/suite.h"
#include "run/race.h"
#include "run/workers/alone.h"
#include "run/workers/needs.h"
#include "run/workers/runner.h"

status workspace_open(workspace **opened, const plan *first, reason *why) {
    const run_options *options = &first->options;
    workspace *shared = *opened = arena_alloc(1, sizeof *shared);
    if (options->cpus && cpus_confine(options->cpus, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    shared->context = result_context(options);
    text_list_extend(&shared->warnings, &first->warnings);
    for (size_t i = 0; i < PROBES_MAX; i++)
        if (probes[i]->open(&shared->probe_states[i], options, shared->context, &shared->warnings,
                            why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    if (options->kind != RUN_CHECK && (CHECKED || HAVE_ASAN))
        text_list_add(&shared->warnings,
                      "this build has its checks on, so its figures mean little");
    if (plan_has_programs(first))
        return programs_open(shared, first, why);
    workers_open(shared);
    return STATUS_OK;
}

void workspace_close(workspace *shared) {
    if (shared->programs)
        programs_close(shared->programs);
    if (shared->workers)
        workers_close(shared->workers);
}

void workspace_share_clauses(workspace *shared, const char *folder) {
    shared->clause_folder = folder;
}

json_t *workspace_result(const workspace *shared) {
    return result_new(shared->context, &shared->warnings);
}

void run_tell(const run_listener *listener, const workspace *shared, const char *key,
              json_t *section) {
    json_t *part = workspace_result(shared);
    json_object_set_new(part, key, section);
    listener->finished(listener->context, part);
}

static case_run begin_case(const plan *whole, const case_plan *planned, workspace *shared) {
    case_run run = {whole, planned, shared, workspace_result(shared),
                    arena_alloc(planned->variant_count, sizeof(variant_run))};
    for (size_t i = 0; i < planned->variant_count; i++)
        run.variants[i] = variant_begin(&planned->variants[i]);
    return run;
}

status run_plan(json_t **result, const plan *whole, workspace *shared, const run_listener *listener,
                reason *why) {
    *result = workspace_result(shared);
    for (size_t i = 0; i < whole->case_count; i++) {
        case_run run = begin_case(whole, &whole->cases[i], shared);
        if (listener)
            listener->starting(listener->context, case_title(case_entry(run.planned)));
        json_t *entry = plan_has_programs(whole)          ? programs_run(&run)
                        : run.planned->declared->is_suite ? suite_run(&run)
                                                          : workers_run(&run);
        progress_clear();
        if (interrupted())
            return STATUS_OK;
        if (run.refused)
            return FAIL(why, STATUS_BAD_INPUT, "%s", run.refused);
        json_array_append(json_object_get(run.result, "cases"), entry);
        result_merge(*result, run.result);
        if (listener)
            listener->finished(listener->context, run.result);
    }
    set_flag(*result, "complete", true);
    return STATUS_OK;
}

void run_ask_needs(case_needs *needs, const plan *whole) {
    workspace shared = {.context = json_own(json_object())};
    workers_open(&shared);
    for (size_t i = 0; i < whole->case_count && !interrupted(); i++) {
        case_run run = begin_case(whole, &whole->cases[i], &shared);
        bool is_futile = i > 0 && needs[i - 1].gave_no_answer &&
                         run.planned[-1].declared == run.planned->declared;
        needs[i] = is_futile ? needs[i - 1] : worker_ask_needs(&run);
        if (run.planned->declared->is_suite)
            needs[i].step_seconds = suite_timeout_seconds(whole, run.planned);
    }
    workspace_close(&shared);
}

status run_attached(const plan *whole, const char *under, reason *why) {
    if (plan_has_programs(whole))
        return program_run_attached(whole, under, why);
    workspace *shared;
    status outcome = workspace_open(&shared, whole, why);
    if (outcome == STATUS_OK) {
        case_run run = begin_case(whole, whole->cases, shared);
        outcome = (run.planned->declared->is_suite ? suite_run_attached
                                                   : worker_run_attached)(&run, under, why);
    }
    workspace_close(shared);
    return outcome;
}
