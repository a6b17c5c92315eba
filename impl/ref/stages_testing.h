// For the Criterion tests: holds any processor's stages to the oracles.
#pragma once

#include <stdlib.h>

#include "base/testing.h"
#include "ec/encoding.h"
#include "ref/msm.h"
#include "ref/ntt.h"
#include "ref/quotient.h"
#include "ref/rates.h"

static inline void assert_transforms(curve_id curve, const stage_tables *stages, unsigned log_max) {
    const ref_field *field = &ref_curve_of(curve)->scalars;
    reason why;
    for (ntt_kind kind = 0; kind < NTT_KINDS; kind++)
        ASSERT_OK(ref_ntt_check_edges(field, stages->ntt, log_max, kind, 1, &why));
    ASSERT_OK(ref_quotient_check_edges(field, stages->quotient, 7, 1, &why));
}

static inline void assert_complete(curve_id curve, const stage_tables *stages, group_id group,
                                   msm_options options) {
    reason why;
    ASSERT_OK(ref_msm_check_edges(&ref_curve_of(curve)->groups[group], stages->msm[group], &options,
                                  1, &why));
}

static inline void assert_sum(curve_id curve, const stage_tables *stages, group_id id, size_t count,
                              scalar_mix mix, msm_options options) {
    const ref_group *group = &ref_curve_of(curve)->groups[id];
    const msm_table *table = stages->msm[id];
    ref_msm_claim expected;
    any_point sum;
    void *points = malloc(count * ref_point_bytes(group)), *plan;
    scalar *scalars = malloc(count * sizeof *scalars);
    ref_msm_make(group, &expected, points, scalars, count, mix, 1);
    if (options.encoded)
        points_encode(&cpu_curve_of(curve)->groups[id], points, count);
    reason why;
    ASSERT_OK(table->open(&plan, points, count, &options, &why));
    ASSERT_OK(table->load(plan, scalars, &why));
    ASSERT_OK(table->run(plan, &sum, &(readings){0}, &why));
    cr_assert_arr_eq(&sum, &expected.sum, ref_point_bytes(group), "%zu points, window %d", count,
                     options.window);
    table->close(plan);
    free(scalars);
    free(points);
}

static inline void assert_chains(const rate_table *table, const void *expected, const void *inputs,
                                 size_t count, size_t bytes, bool affine) {
    void *plan, *outputs = malloc(count * bytes);
    reason why;
    ASSERT_OK(table->open(&plan, inputs, count, affine, &why));
    ASSERT_OK(table->run(plan, &(readings){0}, &why));
    ASSERT_OK(table->read(plan, outputs, &why));
    cr_assert_arr_eq(outputs, expected, count * bytes, "chains of %zu bytes", bytes);
    table->close(plan);
    free(outputs);
}

static inline void assert_rates(curve_id curve, const stage_tables *stages, size_t count) {
    any_point *expected = calloc(2 * count + CHAIN_ADDITIONS, sizeof *expected);
    void *inputs = expected + count;
    for (field_id id = 0; id < FIELD_COUNT; id++) {
        const ref_field *field = ref_field_of(curve, id);
        ref_products_make(field, expected, inputs, count, 1);
        assert_chains(stages->products[id], expected, inputs, count, ref_element_bytes(field),
                      false);
    }
    for (group_id id = 0; id < GROUP_COUNT; id++) {
        const ref_group *group = &ref_curve_of(curve)->groups[id];
        ref_additions_make(group, expected, inputs, count, 1);
        for (int affine = 0; affine < 2; affine++)
            assert_chains(stages->additions[id], expected, inputs, count, ref_point_bytes(group),
                          affine);
    }
    free(expected);
}
