// What the CPU's msm_table is filled with. A curve wraps `open` for each group.
#pragma once

#include "msm/msm.h"

// What `open` allocates. Pages for wide scalars that never come stay untouched.
size_t cpu_msm_bytes(const group_math *group, size_t count, const msm_options *options);

status cpu_msm_open(void **plan, const group_math *group, const void *points, size_t count,
                    const msm_options *options, reason *why);
status cpu_msm_load(void *plan, const scalar *scalars, reason *why);
status cpu_msm_run(void *plan, void *sum, readings *phases, reason *why);
status cpu_msm_sum_ones(void *plan, void *sum, size_t *wide, readings *phases, reason *why);
void cpu_msm_describe(const void *plan, readings *facts);
void cpu_msm_close(void *plan);
