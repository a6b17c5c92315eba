// One worker by itself under a debugger or profiler, on the terminal and with no time limit.
#pragma once

#include "run/case_run.h"

// Runs the options' clause, or else the loop and its check: for the plan's time if it is timed, and
// otherwise for the options' count.
status worker_run_attached(case_run *run, const char *under, reason *why);
