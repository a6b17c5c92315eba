// A library of cases against another build of itself, variant by variant.
#pragma once

#include "plan/plan.h"

// Replaces each case by a race for each of its variants, whose baseline is the same variant in the
// build at `path`. One that the build lacks runs alone, with a warning.
status plan_against_build(plan *made, const char *path, reason *why);
