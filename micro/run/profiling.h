// For --profile: once a case is timed, its variants race again and are sampled. Sampling would
// disturb the times, so this race adds to their fields and changes no verdict.
#pragma once

#include <sys/types.h>

#include "run/race.h"

// `seconds` is how long the timed race was meant to take.
void profiling_race(case_run *run, const runner *runs, double seconds);

// For a runner, around what it gives to `samples_add`. They do nothing in a timed race. `worker` is
// 0 for a whole program.
void profiling_begin_turn(const race *current);
void profiling_end_turn(const race *current, size_t member, const batch_cost *cost,
                        const readings *phases, pid_t worker);
