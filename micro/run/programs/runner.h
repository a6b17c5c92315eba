// Runs whole programs as a case's variants. Each run is a fresh process, and every run is checked.
#pragma once

#include "run/case_run.h"

// Makes the scratch folder, and takes the input.
status programs_open(workspace *shared, const plan *first, reason *why);
void programs_close(struct program_cache *cache);

// Gives the case as the result has it.
json_t *programs_run(case_run *run);

status program_run_attached(const plan *whole, const char *under, reason *why);
