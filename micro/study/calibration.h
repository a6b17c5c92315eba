// Races code against itself, with and without planted slowdowns, and counts the verdicts.
#pragma once

#include "run/run.h"
#include "study/workloads.h"

#define TRIAL_KIND_WORDS "identical|2%|1%|lumps"

typedef struct {
    const workload *workloads;
    size_t workload_count;
    text_list kinds; // of trial; none for each workload's usual ones
    size_t trials;   // of each planted kind; identical code gets thrice that
} calibration;

// The listener gets the "calibration" so far after each trial, or else the race in which a variant
// did not pass.
status calibration_run(const calibration *asked, const workspace *shared,
                       const run_listener *listener, reason *why);
