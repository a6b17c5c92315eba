// The search, over a real repository and real races.
#pragma once

#include "study/bisect/revisions.h"

// Tells the listener each race, the section "bisection" as it grows, and "guilty". `earlier` is the
// result of an interrupted run, or NULL.
status bisection_run(revisions *all, const char *good, const char *bad, const json_t *earlier,
                     workspace *shared, const run_listener *listener, reason *why);
