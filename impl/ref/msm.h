// Judges an MSM at any size. Points are made as known multiples of the generator, so the right
// answer costs one inner product and one multiplication.
#pragma once

#include "ref/curve.h"

typedef enum {
    SCALARS_UNIFORM,
    SCALARS_WITNESS, // 45% zero, 45% one, the rest uniform
    SCALARS_EQUAL,   // one uniform value throughout
} scalar_mix;

// What `run` and `sum_ones` must give.
typedef struct {
    any_point sum, ones;
    size_t wide;
} ref_msm_claim;

// Writes `count` distinct points, their scalars and the claim, in the forms that msm/msm.h states.
// The bytes depend on the arguments alone.
void ref_msm_make(const ref_group *group, ref_msm_claim *claim, void *points, scalar *scalars,
                  size_t count, scalar_mix mix, uint64_t seed);

// Runs a plan whose points are these small multiples of the generator, and if it splits, any
// `sum_ones` that the table has.
status ref_msm_check_plan(const ref_group *group, const msm_table *table, void *plan, bool split,
                          const long *multiples, const scalar *scalars, size_t count, reason *why);
// The same once it has its scalars. With `wires`, both arrays are by wire, and a wire that no point
// takes has the multiple 0.
status ref_msm_check_loaded(const ref_group *group, const msm_table *table, void *plan, bool split,
                            const long *multiples, const scalar *scalars, size_t count,
                            reason *why);

// Runs a table on small inputs that are full of special cases: no points, one point, sizes that
// are no power of two, equal, opposite and infinite points, and scalars from the field's edges.
status ref_msm_check_edges(const ref_group *group, const msm_table *table,
                           const msm_options *options, uint64_t seed, reason *why);
