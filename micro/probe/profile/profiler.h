// Where the members of a sampled race spend their time. docs/profiling.md gives the method.
#pragma once

#include "probe/profile/trace.h"
#include "result/result.h"

typedef struct {
    json_t *functions, *phases; // lists, with a tally of nanoseconds for each generation
    json_t *units;              // the same, of "units"
    trace_tally all;            // over all generations, but for its `functions`
    double turns;
} member_profile;

typedef struct {
    trace *followed; // or NULL
    member_profile members[VARIANTS_MAX];
} profiler;

// It notes phases, and is the arena's.
profiler *profiler_new(void);
// It then also samples the processes that are started from now on, until `profiler_stop`.
// `turn_cpu_ns` is about the most work that a turn will be.
status profiler_sample(profiler *own, double turn_cpu_ns, reason *why);
// Gives false if records were lost.
bool profiler_stop(profiler *own);

// A turn that has just ended, and began after `sampler_listen`. `worker` is 0 for a whole program.
void profiler_add(profiler *own, size_t member, size_t generation, const batch_cost *cost,
                  const readings *phases, pid_t worker);
