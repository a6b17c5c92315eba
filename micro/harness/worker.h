// The parent's handle on one worker process.
#pragma once

#include <sys/types.h>

#include "harness/trial.h"

// How much longer everything may take under a simulator.
enum { WRAPPED_SLOWDOWN = 100 };

// What the workers of one trial share.
typedef struct {
    trial *run;
    case_input *input;
    bool counting; // whether new workers count the trial's events
    bool strict;   // whether advisory clauses fail a variant
    bool is_timed; // whether timing will follow the gate
    bool timing;   // whether the gate is over, so that a failure needs `run` to replay it
} crew;

typedef struct {
    crew *team;
    contender *serves;
    pid_t pid; // 0 when there is no process
    int socket, output;
    mailbox *box;
    size_t printed;  // bytes, by this worker
    double slowdown; // how much longer than usual each order may take
} worker;

// A call that gives false has ended the worker, and has recorded the failure or skip in its
// contender. After an interrupt it records nothing.

// Starts a worker and has it open its variant. `under` is a command to run it under, or NULL.
bool worker_start(worker *hand, crew *team, contender *serves, const text_list *under);
// The answer is in hand->box.
bool worker_order(worker *hand, order what, uint64_t argument);
// The most memory that it has held, or 0 if that is not known.
double worker_peak_bytes(const worker *hand);
// Lets it exit, which must go well too.
bool worker_retire(worker *hand);
// Does nothing if there is no process.
void worker_kill(worker *hand);

// Takes a variant out of the race. A failure gets its replay command.
void crew_dismiss(const crew *team, contender *one, gate_outcome outcome, const char *why);
