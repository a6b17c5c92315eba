// Runs one program of the suite: writes its inputs, and then races it as a whole program.
#pragma once

#include "run/case_run.h"

// Gives the case as the result has it.
json_t *suite_run(case_run *run);
status suite_run_attached(case_run *run, const char *under, reason *why);

// After which one run counts as hung.
double suite_timeout_seconds(const plan *whole, const case_plan *one);
