#include "run/workers/alone.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"
#include "run/workers/assignment.h"
#include "run/workers/gate.h"
#include "run/workers/runner.h"

status worker_run_attached(case_run *run, const char *under, reason *why) {
    const run_options *options = &run->whole->options;
    variant_run *one = run->variants;
    worker_group group = workers_begin(run);
    if (one->gate.outcome != GATE_PASS || !gate_prepare_input(&group, one))
        return FAIL(
            why, one->gate.outcome == GATE_FAIL && !run->refused ? STATUS_FAULT : STATUS_BAD_INPUT,
            "%s", one->gate.reason ? one->gate.reason : "it was interrupted");
    mailbox *box = arena_alloc(1, sizeof *box);
    assignment_write(box, run, one);
    snprintf(box->clause, sizeof box->clause, "%s", options->clause ? options->clause : "");
    box->alone = 1;
    box->seconds = options->kind == RUN_TIME ? plan_seconds(run->whole, run->planned) : 0;
    box->argument = box->seconds > 0 ? UINT64_MAX : options->count ? options->count : 1;
    int shared = memfd_create("mailbox", MFD_CLOEXEC);
    CHECK(write(shared, box, sizeof *box) == sizeof *box);
    process_spec spec = assignment_process(run, one, NULL);
    spec.program = spec.arguments.items[0];
    spec.descriptors[MAILBOX_FD] = shared;
    spec.descriptors[INPUT_FD] = run->shared->workers->input;
    int wait_status = process_run_attached(spec, under);
    close(shared);
    return attached_outcome(wait_status, why);
}
