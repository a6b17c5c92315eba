// Finds what a failure depends on, by running it again in many ways.
#pragma once

#include "harness/trial.h"

// One way to run it.
typedef struct {
    settings params, switches;
    uint64_t count; // how much work it does; 0 where that cannot be chosen
} triage_point;

typedef struct {
    gate_outcome outcome; // skipped if it could not be run that way
    bool hung;
    const char *reason, *last_words;
    uint64_t units; // that it did, if it passed and they are known
} attempt;

typedef struct {
    const char *name;
    text_list others; // the values to try
    const char *value;
    text_list passing, failing;
} triage_switch;

typedef struct {
    const char *name;
    int64_t least;
} triage_number;

typedef struct triage {
    // The caller fills these.
    attempt (*run)(struct triage *work, const triage_point *at);
    attempt (*run_baseline)(struct triage *work, const triage_point *at); // NULL if it has none
    void *context;
    const char *folder;                  // for scratch files
    double searching_seconds;            // for the failure
    double shrinking_seconds;            // for each of the three rounds of it
    triage_number numbers[SETTINGS_MAX]; // the parameters that may shrink
    triage_switch switches[SETTINGS_MAX];
    size_t number_count, switch_count;
    triage_point found; // where it failed first
    attempt failure;    // there, and afterwards at `smallest`

    unsigned runs, failures; // of the same point
    triage_point smallest;
    bool cut_short;               // a smaller one may fail too
    uint64_t units_passed;        // with one less than the smallest count, or 0
    uint64_t long_count;          // at which the switches and the baseline were tried
    bool passes_with_all_changed; // though with no single switch
    attempt baseline;
    text_list backtrace;
} triage;

// What to try in place of an environment variable's value: the opposite, for one that has one.
text_list triage_opposites(const char *value);

// After an interrupt the findings are unfinished.
void triage_conduct(triage *work);
