// Races a variant against itself, with and without planted slowdowns, and counts the verdicts.
#pragma once

#include "run/run.h"

// The kinds of trial, in the order of a calibration's "kinds".
typedef enum { IDENTICAL, TWO_PERCENT, ONE_PERCENT, LUMPS, TRIAL_KINDS } trial_kind;

// `model` has one case, whose first variant is raced. There are `trials` of each planted kind, and
// thrice that of identical code. The listener gets the "calibration" so far after each, or else the
// race in which the variant did not pass.
status calibration_run(const plan *model, size_t trials, workspace *shared,
                       const run_listener *listener, reason *why);
