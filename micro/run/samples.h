// A race's timings as they arrive, and what they come to.
#pragma once

#include "run/case_run.h"

// One variant's turn in a round.
typedef struct {
    double units, wall_ns;
    double busy_ns;     // the wall time less what other programs took, where that can be told
    bool is_wall_clock; // because it cannot: the batch waited, or had several cores
} sample;

// A generation is one set of workers, and in a round each of them runs once.
typedef struct {
    case_run *run;
    variant_run *members[VARIANTS_MAX];
    size_t width;
    struct {
        double cpu_ns, page_faults, kernel_ns, waits;
        size_t batches, undisturbed; // those from which no other program took time
        readings phases;
    } totals[VARIANTS_MAX];
    // How far each got. One that is settled has no part in later rounds.
    struct {
        size_t rounds, generations, look;
        double seconds; // its share of the race's
        bool settled;
    } progress[VARIANTS_MAX];
    sample *samples;           // round by round, one for each member
    size_t *generation_of;     // for each round
    double *reference_loop_ns; // for each generation
    size_t rounds, capacity, generations;
} sample_log;

void samples_next_round(sample_log *log);
// Adds to the member's turn in this round. It is credited with `credit` of the units.
void samples_add(sample_log *log, size_t member, const batch_cost *cost, const readings *phases,
                 double credit);

static inline bool samples_is_racing(const sample_log *log, size_t member) {
    return log->members[member]->gate.outcome == GATE_PASS && !log->progress[member].settled;
}

// `seconds` is how long it took.
void samples_end_generation(sample_log *log, double reference_loop_ns, double seconds);

// Looks at the verdicts so far. A member is settled unless its verdict is open and `seconds` more
// might close it. Gives whether any is left, for the next look.
bool samples_settle(sample_log *log, double seconds);

// The "verdict" and "ratio" that the member would have against another baseline.
json_t *samples_judge(const sample_log *log, size_t member, size_t baseline);

// Gives each member that is still passing its time and verdict, against the first of them.
void samples_conclude(const sample_log *log);

// Once every variant of the case has its ratio, makes the times agree with those.
void samples_derive_times(case_run *run);

void samples_free(sample_log *log);
