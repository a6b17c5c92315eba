// Cachegrind's output files.
#pragma once

#include "harness/trial.h"

// Adds up files and subtracts `without`, unless it is NULL, line by line of source. Sets the
// contender's counts, of which the first is "instructions", and its functions, all per unit. Writes
// the sum to its `raw_counts_path` in cachegrind's own format.
status profile_sum(contender *one, const text_list *paths, const char *without, uint64_t units,
                   reason *why);
