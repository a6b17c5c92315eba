// Goes on with a plan from the cases that an earlier run of it finished.
#pragma once

#include "run/run.h"

// The field of a case that says what it was made from.
#define RESUME_KEY "resume_key"

// A hash of all that decides a case's figures: its options, every file that it runs or reads, and
// the machine, which is in the result `begun`.
const char *resume_key(const plan *whole, const case_plan *one, const json_t *begun);

// Gives the cases of `earlier` that the plan would only repeat, as a result, and leaves the plan
// with the others.
json_t *resume_from(plan *remaining, const json_t *earlier, const json_t *begun);
// Puts the result's cases in the order of the whole plan.
void resume_sort(json_t *result, const plan *whole);
