// Finds what a failure depends on, by running it again in many ways.
#pragma once

#include "run/run.h"

// One way to run it.
typedef struct {
    settings params, switches;
    uint64_t count; // how much work it does; 0 where that cannot be chosen
} triage_point;

typedef struct {
    gate_outcome outcome; // skipped if it could not be run that way
    const char *reason, *last_words;
    const char *ending; // as a result has it, or ""
    uint64_t units;     // that it did, if it passed and they are known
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
    // Its subject fills these.
    status (*find)(struct triage *work, reason *why);
    void (*describe)(const struct triage *work, json_t *section);
    attempt (*run)(struct triage *work, const triage_point *at);
    attempt (*run_baseline)(struct triage *work, const triage_point *at); // NULL if it has none
    void *context;
    plan model;
    workspace *shared;
    const char *refusal;                 // of the last attempt's input, or NULL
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

// These prepare a triage of a variant of a case, or of a whole program, and find the user's
// mistakes. `variables` are the values of --env.
status triage_of_case(triage *work, const request *asked, const text_list *variables, reason *why);
status triage_of_program(triage *work, const request *asked, const program_options *programs,
                         const char *command, const text_list *variables, reason *why);

// Looks for the failure and then for what it depends on. The listener gets the result's "triage".
status triage_run(triage *work, workspace *shared, const run_listener *listener, reason *why);

// The rest is for the two subjects.

// Runs the plan, and tells how its last variant fared.
attempt triage_attempt(triage *work, const plan *one, const json_t **variant);
// Adds a switch for each variable, with all of its values.
status triage_read_variables(triage *work, const text_list *variables, reason *why);
// Leaves each switch only the values that differ from those at which it failed.
void triage_drop_own_values(triage *work);

// What to try in place of an environment variable's value: the opposite, for one that has one.
text_list triage_opposites(const char *value);

// As a result's "triage".
json_t *triage_section(const triage *work);
