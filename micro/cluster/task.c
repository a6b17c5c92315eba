#include "cluster/task.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cluster/shipment.h"
#include "fuzzing/campaign.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "study/ablation_run.h"

static const char *node_name(void) {
    return getenv("SLURMD_NODENAME");
}

static void announce(void *context, const char *title) {
    (void)context;
    progress_next(title);
}

static void take_part(void *result, json_t *part) {
    result_merge(result, part);
}

static status read_plan(plan *read, const cluster_run *run, size_t task, reason *why) {
    json_t *written;
    if (folder_read_json(&written,
                         text_format("%s/plans/%zu.json", run->folder, task / run->places),
                         why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    text_list libraries = get_texts(written, "libraries");
    for (size_t i = 0; i < libraries.count; i++)
        libraries.items[i] = (char *)path_in_use(libraries.items[i]);
    if (!catalog_worker_handle() &&
        catalog_load(beside_executable(WORKER_PROGRAM), &libraries, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return plan_from_json(read, written, why);
}

// An input that the case refuses would be refused again, so that is a result too.
static status measure(json_t **result, const cluster_run *run, size_t task, reason *why) {
    plan own;
    workspace *shared;
    ablation_subject subject;
    json_t *unused;
    bool ablates = get_flag(run->described, "ablates");
    if (read_plan(&own, run, task, why) != STATUS_OK ||
        (ablates && ablation_of_variants(&subject, &own, why) != STATUS_OK))
        return STATUS_BAD_INPUT;
    status outcome = workspace_open(&shared, &own, why);
    if (outcome == STATUS_OK) {
        workspace_share_clauses(shared, folder_path(run, text_format("clauses/%s", node_name())));
        run_listener listener = {announce, take_part, *result = workspace_result(shared)};
        status ran = ablates ? ablation_run(&subject, shared, &listener, why)
                             : run_plan(&unused, &own, shared, &listener, why);
        const json_t *first = result_case(*result, 0);
        if (ran == STATUS_BAD_INPUT)
            set_text(*result, "refused", why->text);
        else if (ran != STATUS_OK && !case_has_failure(first))
            set_text(*result, "refused",
                     text_format("%s: %s", why->text, get_text(case_variant(first, 0), "reason")));
    }
    workspace_close(shared);
    return outcome;
}

static json_t *fuzzer_section(const fuzz_record *record) {
    json_t *section = json_object();
    if (record->random_inputs)
        set_integer(section, "random_inputs", (double)record->random_inputs);
    if (record->afl.runs > 0) {
        set_integer(section, "runs", record->afl.runs);
        set_integer(section, "inputs", record->afl.inputs);
        set_integer(section, "imported", record->afl.imported);
        set_integer(section, "edges", record->afl.edges);
    }
    set_text(section, "cause", record->cause);
    set_text(section, "replay", record->replay);
    set_texts(section, "trace", &record->trace);
    set_flag(section, "found_it", record->is_new);
    return section;
}

static status fuzz(json_t **result, const cluster_run *run, size_t task, reason *why) {
    const json_t *asked = json_object_get(run->described, "fuzz");
    fuzz_request given = {
        get_text(asked, "program"), get_text(asked, "target"),
        json_string_value(json_object_get(asked, "library")),
        .device = has_text(asked, "device", "auto") && !get_flag(task_place(run, task), "gpu")
                      ? "cpu"
                      : get_text(asked, "device"),
        .seconds = get_number(asked, "seconds"),
        // Far apart, since a fuzzer that resumes adds its runs so far.
        .seed =
            (uint64_t)json_integer_value(json_object_get(asked, "seed")) + ((uint64_t)task << 40),
        .jobs = (size_t)get_number(asked, "jobs"), .allow_stale = get_flag(asked, "allow_stale"),
        .work = folder_path(run, path_from_json(json_object_get(asked, "work"))),
        .member = text_format("node%zu-", task + 1)};
    // AFL++ and the targets do not look beside themselves for libraries, as assay does.
    const char *search = getenv("LD_LIBRARY_PATH"), *shipped = beside_executable("lib");
    if (!strpbrk(shipped, ":;$"))
        setenv("LD_LIBRARY_PATH",
               search && *search ? text_format("%s:%s", search, shipped) : shipped, 1);
    fuzz_record record;
    status outcome = fuzz_campaign(&record, &given, why);
    const char *line = get_text(json_object_get(run->described, "context"), "command");
    *result =
        result_new(result_context(&(run_options){.line = line, .seed = given.seed & INT64_MAX}),
                   &(text_list){0});
    json_object_set_new(*result, "fuzzer", fuzzer_section(&record));
    // A library that the target will not load is refused before any input has passed.
    if (outcome == STATUS_BAD_INPUT && record.random_inputs > 0)
        return outcome;
    set_text(*result, "refused", outcome == STATUS_BAD_INPUT ? why->text : NULL);
    return STATUS_OK;
}

static bool blames_anything(const json_t *result) {
    bool blames = json_object_get(result, "refused") ||
                  json_object_get(json_object_get(result, "fuzzer"), "cause");
    FOR_EACH (entry, result, "cases")
        blames |= case_has_failure(entry);
    return blames;
}

static status run_task(const cluster_run *run, size_t task, reason *why) {
    // Slurm stops a job by signalling its processes one by one, so a worker may die before we hear.
    enum { WAITS = 10, WAIT_MS = 100 };
    json_t *result = NULL;
    if ((json_object_get(run->described, "fuzz") ? fuzz : measure)(&result, run, task, why) !=
        STATUS_OK)
        return STATUS_BAD_INPUT;
    for (int waits = 0; waits < WAITS && blames_anything(result) && !interrupted(); waits++)
        poll(NULL, 0, WAIT_MS);
    if (interrupted())
        return STATUS_OK;
    set_flag(result, "complete", true);
    set_text(json_object_get(result, "context"), "node", node_name());
    return access(task_result_path(run, task), F_OK) == 0
               ? STATUS_OK
               : folder_write_json(task_result_path(run, task), result, why);
}

status tasks_run(const char *folder, const char *batch, reason *why) {
    const char *index = getenv("SLURM_ARRAY_TASK_ID"), *restarts = getenv("SLURM_RESTART_COUNT");
    if (!index || !node_name())
        return FAIL(why, STATUS_BAD_INPUT, "this is for the jobs that --on slurm submits");
    cluster_run run;
    json_t *file;
    if (folder_open(&run, folder, why) != STATUS_OK ||
        folder_read_json(&file, folder_batch_path(&run, batch), why) != STATUS_OK ||
        shipment_unpack(&run, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // For paths in switches and variables, which cannot be told from other text.
    if (chdir(path_from_json(json_object_get(run.described, "directory"))) != 0)
        (void)!chdir(run.folder);
    const json_t *element =
        json_array_get(json_object_get(file, "elements"), strtoul(index, NULL, 10));
    progress_plan(json_array_size(element), 0);
    status outcome = STATUS_OK;
    for (size_t i = 0; i < json_array_size(element) && !interrupted() && !folder_is_cancelled(&run);
         i++) {
        size_t task = (size_t)json_integer_value(json_array_get(element, i));
        if (access(task_result_path(&run, task), F_OK) == 0 ||
            task_tries(&run, task).count >= run.tries)
            continue;
        // The tasks after one that cannot run still get their turn.
        reason own;
        if (task_note_try(&run, task, batch, restarts ? strtol(restarts, NULL, 10) : 0, NULL,
                          &own) != STATUS_OK ||
            run_task(&run, task, &own) != STATUS_OK)
            outcome = FAIL(why, STATUS_BAD_INPUT, "%s", own.text);
    }
    return interrupted() ? FAIL(why, STATUS_UNAVAILABLE, "stopped by a signal") : outcome;
}
