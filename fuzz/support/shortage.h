// Makes one of the code's own allocations fail. The target is linked with --wrap for each function.
#pragma once

#include "support/target.h"

// Of those that are made between shortage_begin and shortage_end, this one fails; none if 0.
void shortage_plan(size_t failing);
void shortage_begin(void);
// Counts one, and gives whether it is the one.
bool shortage_strikes(void);
// Gives whether the call succeeded. Anything else is a fault, but for a lack of memory after the
// planned failure.
bool shortage_end(status outcome, const reason *why);

#define SURVIVES(call, why) (shortage_begin(), shortage_end(call, why))
