// Cachegrind's output files.
#pragma once

#include "harness/trial.h"

// Subtracts one file from another, line by line of source. Sets the contender's counts, of which
// the first is "instructions", and its functions, all per unit. Writes the difference to `path`
// in cachegrind's own format.
status profile_subtract(contender *one, const char *path, const char *with, const char *without,
                        uint64_t units, reason *why);
