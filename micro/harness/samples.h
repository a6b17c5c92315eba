// A trial's timings as they arrive, and what they come to.
#pragma once

#include "harness/trial.h"

// One variant's two batches in a round.
typedef struct {
    double units, wall_ns, cpu_ns;
} sample;

// A generation is one set of workers, and in a round each of them runs twice.
typedef struct {
    trial *run;
    sample *samples;       // round by round, one for each contender
    size_t *generation_of; // for each round
    size_t rounds, capacity;
} sample_log;

// Starts a round of the trial's current generation. Gives its samples, zeroed.
sample *samples_next_round(sample_log *log);

// Gives each contender that is still passing its time and verdict. Its phases and page faults
// hold totals until then.
void samples_conclude(const sample_log *log);

void samples_free(sample_log *log);
