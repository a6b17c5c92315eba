// One worker by itself under a debugger or profiler, on the terminal and with no time limit.
#pragma once

#include "harness/trial.h"

// Runs the request's clause, or else the loop and its check: for `seconds` if that is above 0, and
// otherwise for the request's count. `under` is shell words. Gives the wait status of those, or
// records in the contender why the worker could not start.
int worker_run_alone(trial *run, contender *one, const char *under, double seconds);
