// Follows the sampled processes through the sampler's records, and shares out a turn's elapsed
// time.
#pragma once

#include <jansson.h>
#include <sys/types.h>

#include "worker/mailbox.h"

typedef struct trace trace;

// Objects that a turn adds to.
typedef struct {
    json_t *functions; // nanoseconds by name, with the kernel's and those spent waiting
    json_t *lines;     // for each function, nanoseconds by line
    json_t *stacks;    // for each function, samples by folded stack
    json_t *
        callers; // for each function, those samples by its nearest caller in the program's own code
    json_t *events;  // for each function, samples by the name of what they count
    json_t *periods; // how many events a sample stands for, by that name
} trace_tally;

trace *trace_new(void);
void trace_free(trace *own);

// For a turn that has just ended. `worker` took it, or if that is 0 a program that began in it.
void trace_turn(trace *own, const trace_tally *tally, const batch_cost *cost, pid_t worker);
