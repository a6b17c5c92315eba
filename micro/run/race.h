// Gates a case's variants, interleaves those that pass and probes them, whatever runs them.
#pragma once

#include "base/rng.h"
#include "probe/profile/profiler.h"
#include "run/samples.h"

// A race that has run out of time still gets five generations, or three if those are slow and
// the user chose the time.
enum { GENERATIONS_MIN = 5, GENERATIONS_IF_SLOW = 3 };

typedef struct race race;

// What runs the variants. A call that finds a fault records it in the variant, which then gets no
// more turns.
typedef struct {
    void *state;
    // For each variant. Now and then a generation is long, to meet stalls that come late.
    double generation_ns, long_generation_ns;
    void (*gate)(void *state, variant_run *one);
    void (*begin_generation)(race *current);
    void (*take_turn)(race *current, size_t member);
    void (*end_generation)(race *current); // or NULL
    // Once it has raced, or could not. `stays` if it has another race to come.
    void (*release)(void *state, variant_run *one, bool stays);
    probe_access access;
    // For variants that have been timed and released. It may be NULL.
    void (*measure_memory)(void *state, variant_run *const *variants, size_t count);
} runner;

struct race {
    const runner *runs;
    sample_log log;
    size_t order[VARIANTS_MAX]; // of the members, shuffled anew for each generation and round
    rng shuffler;
    double quickest_pair_ns; // of rounds; 0 until it is known
    double seconds;          // that it is to last, as far as is known; may be 0
    profiler *sampled;       // in a race for --profile, whose times are not used; or NULL
};

// How many members can take another turn. It is 0 once the race must end.
size_t still_racing(const race *current);
void run_generation(race *current);

extern const probe *const probes[PROBES_MAX];

// After an interrupt the case is unfinished.
void race_case(case_run *run, const runner *runs);
