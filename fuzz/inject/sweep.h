// Runs an operation again and again, each time with a later one of its fallible calls failing.
// Those are failing_malloc.h's, a few system calls, and any that ask `sweep_strikes`.
#pragma once

#include "inject/failing_malloc.h"

// It checks its own result whenever it gives STATUS_OK, and frees all that it took.
typedef status operation(void *context, reason *why);

// The input chooses the first call to fail, and the step to the next. A run must succeed or report
// the failure as what it was. The last run has none, and its outcome is given.
status sweep(choices *input, operation *attempt, void *context, reason *why);

// Only calls within this may fail, so an operation's own checks never do.
#define EXPOSED(call) (failing_malloc_begin(), sweep_shelter(call))
status sweep_shelter(status outcome);

// Counts a call, and gives whether it is the one to fail. It should be reported as `kind`.
bool sweep_strikes(status kind);
