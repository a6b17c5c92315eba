// Starts a run on a cluster: makes its folder, and submits its jobs.
#pragma once

#include "cluster/folder.h"
#include "fuzzing/target.h"

enum { RETRIES_FALLBACK = 2 };

// What the user asked for.
typedef struct {
    const char *folder; // or NULL for a new one here
    text_list slurm;    // each is a line of options for sbatch
    bool each_node;
    int64_t retries;
    const char *json; // where the result is to go, or NULL
    bool chose_variants;
} cluster_request;

// After a failure or an interrupt, neither a job nor a file is left.
status launch_plan(cluster_run *run, const cluster_request *asked, const plan *whole, bool ablates,
                   reason *why);
status launch_fuzzers(cluster_run *run, const cluster_request *asked, const run_options *options,
                      const fuzz_request *given, reason *why);
