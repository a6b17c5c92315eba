// Makes one of the code's own allocations fail. The target is linked with --wrap for each function.
#pragma once

#include "engine/target.h"

// Of those that are made between failing_malloc_begin and failing_malloc_end, this one fails; none
// if 0.
void failure_plan(size_t failing);
void failing_malloc_begin(void);
// Counts one, and gives whether it is the one.
bool failure_strikes(void);
bool failure_struck(void);
// Gives whether the call succeeded. Anything else is a fault, but for a lack of memory after the
// planned failure.
bool failing_malloc_end(status outcome, const reason *why);

// All that the code has asked of malloc itself, and not of calloc, realloc or `new`.
size_t malloced_bytes(void);

#define SURVIVES(call, why) (failing_malloc_begin(), failing_malloc_end(call, why))
