// What the files that two variants run say about a difference in their times.
#pragma once

#include "run/case_run.h"

// How far from 1 their ratio may be through link layout alone, as a fraction.
double builds_allowance(const case_run *run, const variant_run *one, const variant_run *baseline);
// Sets `separate_build`, `same_code` and `changed_functions`.
void builds_describe(json_t *fields, const case_run *run, const variant_run *one,
                     const variant_run *baseline);
