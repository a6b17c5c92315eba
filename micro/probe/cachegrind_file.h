// Cachegrind's output files.
#pragma once

#include "probe/counts.h"

// Adds up the files at `paths`, less the one at `without` unless that is NULL, and writes the sum
// to `sum_path` in cachegrind's own format. Sets a variant's "counts", "functions" and
// "function_misses", per unit.
status cachegrind_sum(json_t *fields, const text_list *paths, const char *without, uint64_t units,
                      const char *sum_path, reason *why);
