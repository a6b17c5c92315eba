// Runs one trial from its gate to its figures.
#pragma once

#include "harness/cachegrind.h"

typedef enum { MEASURE_NOTHING, MEASURE_TIME, MEASURE_COUNTS } measurement;

// `cachegrind` is for MEASURE_COUNTS and for whole programs, and otherwise NULL. After an interrupt
// the trial is unfinished.
void conduct_trial(trial *run, measurement what, const cachegrind_setup *cachegrind);
