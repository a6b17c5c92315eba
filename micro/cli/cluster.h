// What the commands do with --on slurm. Each gives the exit status.
#pragma once

#include "cli/command.h"
#include "cluster/watch.h"

int cluster_run_plan(const plan *whole, bool ablates);
int cluster_run_fuzzers(const fuzz_request *wanted);

// Follows the run, and shows and saves its result.
int cluster_collect(const cluster_run *run, watch_options how);
