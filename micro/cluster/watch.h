// Follows a run from a login node, and submits again what Slurm has lost. Any number of commands
// may do so at once, and any may be killed at any time.
#pragma once

#include "cluster/folder.h"

// For a run that is new.
status watch_submit_all(const cluster_run *run, reason *why);

typedef struct {
    bool just_submitted; // so there is no hurry to ask Slurm
    bool retries;        // what was given up or cancelled gets its tries anew
    bool once;           // it does not wait
} watch_options;

// Ends when each task has a result or has been given up, or at an interrupt. `excuses` then has a
// reason for each task that has been given up, and NULL for the others. Ctrl-C cancels the jobs.
status watch_run(const char ***excuses, const cluster_run *run, watch_options how, reason *why);

status watch_cancel(const cluster_run *run, reason *why);
