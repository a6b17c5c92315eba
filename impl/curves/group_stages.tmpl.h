// One group's part of stages.tmpl.h. Define before including:
//   NAME      the group
//   OVER      its coordinates' field
//   ID        its group_id
//   GENERATOR the prefix of its generator's constants

#define GROUP NAME
#define FIELD OVER
#define CONSTANTS GENERATOR
#include "ec/math.tmpl.h"

static void JOIN(NAME, add_pairs)(const point_pair *pairs, size_t count, void *scratch) {
    // A few pairs are not worth filling and emptying the lanes for.
    (count < WIDEST_LANES / 2 ? &KERNELS : kernels())->add_pairs[ID](pairs, count, scratch);
}

static status JOIN(NAME, msm_open)(void **plan, const void *points, size_t count,
                                   const msm_options *options, reason *why) {
    return cpu_msm_open(plan, &THE_CURVE.groups[ID], points, count, options, why);
}

static status JOIN(NAME, products_open)(void **plan, const void *inputs, size_t count, bool affine,
                                        reason *why) {
    (void)affine;
    return cpu_products_open(plan, kernels()->products[ID], sizeof(OVER), inputs, count, why);
}

static status JOIN(NAME, additions_open)(void **plan, const void *inputs, size_t count, bool affine,
                                         reason *why) {
    return cpu_additions_open(plan, &THE_CURVE.groups[ID], inputs, count, affine, why);
}

static const msm_table JOIN(NAME, msm) = {JOIN(NAME, msm_open), cpu_msm_load,     cpu_msm_run,
                                          cpu_msm_sum_ones,     cpu_msm_describe, cpu_msm_close};

#undef GENERATOR
#undef ID
#undef OVER
#undef NAME
