// The one call that turns a plan into a result, for cases and whole programs alike.
#pragma once

#include "result/result.h"

// What the runs of one command share: the probes, a costly input, builds and scratch files.
typedef struct workspace workspace;

// For plans with this one's options. Whatever it gives, `workspace_close` must follow.
status workspace_open(workspace **opened, const plan *first, reason *why);
void workspace_close(workspace *shared);
// For workspaces on one machine, with the same programs and options: a clause that holds for every
// case is run by the first, and its outcome is kept in that folder for the rest.
void workspace_share_clauses(workspace *shared, const char *folder);
// A result with the context and the warnings, and no case.
json_t *workspace_result(const workspace *shared);

// For those who show a long run as it goes. Each part is a result, to be merged with the others.
typedef struct {
    void (*starting)(void *context, const char *title);
    void (*finished)(void *context, json_t *part);
    void *context;
} run_listener;

// Gives the listener a part that holds a study's section, which it takes over.
void run_tell(const run_listener *listener, const workspace *shared, const char *key,
              json_t *section);

// The result has the cases that finished, and is not complete after an interrupt or a failure. That
// is an input which cannot be used, and never a variant's fault. `listener` may be NULL.
status run_plan(json_t **result, const plan *whole, workspace *shared, const run_listener *listener,
                reason *why);

typedef struct {
    double bytes;        // 0 if the case does not say
    double step_seconds; // after which one callback counts as hung
    bool gave_no_answer; // in time, so it is not asked at its other parameters
} case_needs;

// Fills in one for each case, and runs none of them.
void run_ask_needs(case_needs *needs, const plan *whole);

// Runs the plan's one variant on the terminal, with no time limit, and measures nothing. `under` is
// shell words to put before it, such as a debugger, or NULL. Gives STATUS_FAULT if it ends badly.
status run_attached(const plan *whole, const char *under, reason *why);
