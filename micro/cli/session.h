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
    bool has_parts;       // it has something to save, and so may replace an earlier partial result
    bool lacks_parts;     // though it was not stopped
    const char *saved_at; // or NULL
    const plan *keyed;    // whose cases get their keys for --resume as they finish, or NULL
    size_t keys_given;
    int output_error;
} session;

// Prints the warnings. Whatever it gives, `session_close` must follow.
status session_open(session *work, const plan *first, reason *why);
// The same in two steps, for a result that is made elsewhere. The first checks where it will go,
// and the second shows it.
status session_claim(session *work, reason *why);
void session_adopt(session *work, json_t *result, bool lacks_parts);
// For --resume: what the interrupted run saved, or NULL if it saved nothing.
status session_earlier(const session *work, json_t **earlier, const char **found_at, reason *why);
// `outcome` is that of the runs. Gives the exit status.
int session_close(session *work, status outcome, const reason *why);

// A whole session for one plan, or with --under its one variant alone. Gives the exit status, and
// the result unless `result` is NULL.
int session_run(const plan *whole, json_t **result);
// The same for the cases that the shared options ask for, here or on a cluster.
int session_run_cases(run_kind kind);
