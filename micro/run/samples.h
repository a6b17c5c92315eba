// A race's timings as they arrive, and what they come to.
#pragma once

#include "run/case_run.h"

// One variant's turn in a round.
typedef struct {
    double units, wall_ns;
    double busy_ns; // the wall time less what other programs took, where that can be told
} sample;

// A generation is one set of workers, and in a round each of them runs once.
typedef struct {
    case_run *run;
    variant_run *members[VARIANTS_MAX];
    size_t width;
    struct {
        double cpu_ns, page_faults, kernel_ns, waits;
        readings phases;
    } totals[VARIANTS_MAX];
    sample *samples;           // round by round, one for each member
    size_t *generation_of;     // for each round
    double *reference_loop_ns; // for each generation
    size_t rounds, capacity, generations;
} sample_log;

void samples_next_round(sample_log *log);
// Adds to the member's turn in this round. It is credited with `credit` of the units.
void samples_add(sample_log *log, size_t member, const batch_cost *cost, const readings *phases,
                 double credit);

void samples_end_generation(sample_log *log, double reference_loop_ns);

// Gives each member that is still passing its time and verdict, against the first of them.
// `seconds` is how long the race took.
void samples_conclude(const sample_log *log, double seconds);

// Once every variant of the case has its ratio, makes the times agree with those.
void samples_derive_times(case_run *run);

void samples_free(sample_log *log);
