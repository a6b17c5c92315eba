// What every measuring command does around its runs: the result file, the terminal and the exit
// status.
#pragma once

#include "cli/command.h"
#include "run/run.h"

typedef struct {
    workspace *shared;
    run_listener listener; // which merges, saves and shows each part
    json_t *result;
    FILE *out; // for tables
    // Where the result stands until it is complete, or NULL if there is no such place.
    const char *partial_path;
    bool wrote_partial;
    int output_error;
} session;

// Prints the warnings. Whatever it gives, `session_close` must follow.
status session_open(session *work, const plan *first, reason *why);
// `outcome` is that of the runs. Gives the exit status.
int session_close(session *work, status outcome, const reason *why);

// A whole session for one plan, or with --under its one variant alone. Gives the exit status, and
// the result unless `result` is NULL.
int session_run(const plan *whole, json_t **result);
// The same for the cases that the shared options ask for.
int session_run_cases(run_kind kind);
