// Gates a trial's contenders and interleaves those that pass, whatever it is that runs them.
#pragma once

#include "base/rng.h"
#include "harness/samples.h"

typedef struct race race;

// What runs the contenders. A call that finds a fault records it in the contender, which then gets
// no more turns.
typedef struct {
    void *context;
    // For each contender. Now and then a generation is long, to meet stalls that come late.
    double generation_ns, long_generation_ns;
    void (*gate)(void *context, contender *one);
    // The rest are optional. With no turns, the gate is all.
    void (*take_turn)(race *heat, size_t member);
    void (*begin_generation)(race *heat);
    void (*end_generation)(race *heat);
    // Once it has raced, or could not. `stays` if it has another heat to come.
    void (*release)(void *context, contender *one, bool stays);
} venue;

struct race {
    const venue *place;
    sample_log log;
    size_t order[CONTENDERS_MAX]; // of the members, shuffled anew for each generation and round
    rng shuffler;
    double quickest_pair_ns; // of rounds; 0 until it is known
};

// After an interrupt the trial is unfinished.
void race_trial(trial *run, const venue *place);
