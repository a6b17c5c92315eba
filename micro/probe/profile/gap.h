// Shares out the gap between two variants' times. docs/profiling.md gives the method.
#pragma once

#include "probe/profile/profiler.h"

// These add to the fields of a variant that has its time and, for the second, its ratio.
void gap_write_stacks(json_t *fields, const member_profile *own);
// `by_phases` is for work that samples cannot see.
void gap_write_rows(json_t *fields, const member_profile *ours, const member_profile *theirs,
                    bool by_phases);
