// The parent's handle on one worker process.
#pragma once

#include <sys/types.h>

#include "run/case_run.h"

// What the workers of every case in a workspace share.
typedef struct worker_cache {
    // The memory file that a case's `prepare` fills, kept while the case and parameters repeat.
    int input;
    const char *input_of;
    bool input_is_ready;
    const struct clause_record *clauses; // those that have been run, the latest first
} worker_cache;

// What the workers of one case share.
typedef struct {
    case_run *run;
    const event_set *events; // that new workers count, or NULL
    bool timing;             // whether the gate is over, so that a failure needs `run` to replay it
    const char *expected_of, *expected_digest; // of the first variant that passed with a digest
} worker_group;

typedef struct {
    worker_group *group;
    variant_run *serves;
    pid_t pid; // 0 when there is no process
    int socket, output;
    mailbox *box;
    size_t printed;  // bytes, by this worker
    double slowdown; // how much longer than usual each order may take
} worker;

// A call that gives false has ended the worker, and has recorded the failure or skip in its
// variant. After an interrupt it records nothing.

// Starts a worker and has it open its variant. `under` is a command to run it under, or NULL.
bool worker_start(worker *own, worker_group *group, variant_run *serves, const text_list *under);
// The answer is in its mailbox.
bool worker_order(worker *own, order what, uint64_t argument);
// Its two halves, which take the same order. The time limit starts with the second.
void worker_send(worker *own, order what, uint64_t argument);
bool worker_await(worker *own, order what, uint64_t argument);
// The most memory that it has held, or 0 if that is not known.
double worker_peak_bytes(const worker *own);
// Lets it exit, which must go well too.
bool worker_retire(worker *own);
// Does nothing if there is no process.
void worker_kill(worker *own);

// How long an order may take, if the case allows it that long.
double worker_step_seconds(const run_options *options, double allowed);

// Takes a variant out of the race. A failure gets its replay command.
void variant_dismiss(const worker_group *group, variant_run *one, gate_outcome outcome,
                     const char *why);
