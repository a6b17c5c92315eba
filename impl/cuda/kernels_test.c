// The CUDA module's own source, over the emulator. A GPU runs it under `assay check prover`.
#include <stdlib.h>

#include "base/testing.h"
#include "cuda/module.h"
#include "cuda/msm_shape.h"
#include "ref/msm.h"
#include "ref/ntt.h"
#include "stamp/cuda_sources.h"

#define EMULATED FLAVOUR_DIR "/testing/emulated-cuda.so"

static const stage_tables *emulated(curve_id curve) {
    const cuda_module *module = NULL;
    reason why;
    ASSERT_OK(cuda_module_load(&module, EMULATED, CUDA_SOURCES, &why));
    return &module->curves[curve];
}

Test(cuda_module, other_sources_are_refused_and_absence_is_a_skip) {
    const cuda_module *module;
    reason why;
    ASSERT_FAILS(cuda_module_load(&module, EMULATED, "other", &why), STATUS_FAULT, "stale");
    ASSERT_FAILS(cuda_module_load(&module, "./none.so", CUDA_SOURCES, &why), STATUS_UNAVAILABLE,
                 "not built");
    ASSERT_FAILS(cuda_module_load(&module, "./build.ninja", CUDA_SOURCES, &why), STATUS_FAULT,
                 "does not load");
}

Test(cuda_kernels, ntt_is_right_at_every_size) {
    reason why;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        ASSERT_OK(
            ref_ntt_check_edges(&ref_curve_of(curve)->scalars, emulated(curve)->ntt, 13, 1, &why));
}

static void assert_complete(curve_id curve, group_id group, msm_options options) {
    reason why;
    ASSERT_OK(ref_msm_check_edges(&ref_curve_of(curve)->groups[group], emulated(curve)->msm[group],
                                  &options, 1, &why));
}

Test(cuda_kernels, msm_is_complete_in_xyzz) {
    assert_complete(CURVE_BLS12_381, GROUP_G1, (msm_options){5, 0, 0, MSM_AUTO});
}

Test(cuda_kernels, msm_is_complete_with_affine_rounds) {
    assert_complete(CURVE_BN254, GROUP_G1, (msm_options){4, 0, 3, MSM_AUTO});
}

static void assert_sum(curve_id curve, group_id id, size_t count, scalar_mix mix,
                       msm_options options) {
    const ref_group *group = &ref_curve_of(curve)->groups[id];
    const msm_table *table = emulated(curve)->msm[id];
    uint64_t expected[POINT_BYTES_MAX / 8], sum[POINT_BYTES_MAX / 8];
    void *points = malloc(count * ref_point_bytes(group)), *plan;
    scalar *scalars = malloc(count * sizeof *scalars);
    ref_msm_make(group, expected, points, scalars, count, mix, 1);
    reason why;
    ASSERT_OK(table->open(&plan, points, count, &options, &why));
    ASSERT_OK(table->load(plan, scalars, &why));
    ASSERT_OK(table->run(plan, sum, &(readings){0}, &why));
    cr_assert_arr_eq(sum, expected, ref_point_bytes(group));
    table->close(plan);
    free(scalars);
    free(points);
}

Test(cuda_kernels, msm_with_tables_in_every_group) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        for (group_id group = 0; group < GROUP_COUNT; group++)
            assert_sum(curve, group, 11, SCALARS_UNIFORM, (msm_options){7, 1, 2, MSM_AUTO});
}

Test(cuda_kernels, msm_with_skewed_scalars) {
    assert_sum(CURVE_BN254, GROUP_G1, 9000, SCALARS_WITNESS,
               (msm_options){MSM_AUTO, 0, 1, MSM_AUTO});
    assert_sum(CURVE_BN254, GROUP_G1, 300, SCALARS_EQUAL, (msm_options){6, 0, 0, MSM_AUTO});
}

Test(cuda_kernels, msm_goes_in_pieces_when_memory_is_short) {
    enum { COUNT = 15001 };
    for (int mib = 3; mib <= 5; mib += 2) {
        msm_options options = {4, MSM_AUTO, 0, mib};
        msm_shape shape;
        reason why;
        ASSERT_OK(msm_shape_choose(&shape, COUNT, 96, 255, &options, (size_t)mib << 20, &why));
        cr_assert(shape.piece < COUNT && shape.streams == (mib == 3));
        assert_sum(CURVE_BLS12_381, GROUP_G1, COUNT, SCALARS_WITNESS, options);
    }
}

Test(cuda_kernels, every_transfer_method_delivers) {
    const cuda_module *module = NULL;
    reason why;
    ASSERT_OK(cuda_module_load(&module, EMULATED, CUDA_SOURCES, &why));
    for (transfer_method method = TRANSFER_PAGEABLE; method <= TRANSFER_RING; method++) {
        char arrived[4];
        void *plan;
        ASSERT_OK(module->transfer->open(&plan, method, "a parcel", 9, &why));
        ASSERT_OK(module->transfer->send(plan, &(readings){0}, &why));
        ASSERT_OK(module->transfer->read(plan, arrived, 5, sizeof arrived, &why));
        cr_assert_str_eq(arrived, "cel");
        module->transfer->close(plan);
    }
}

Test(cuda_shape, tables_follow_free_memory) {
    msm_options options = {MSM_AUTO, MSM_AUTO, MSM_AUTO, MSM_AUTO};
    const size_t count = 1 << 24, gib = 1 << 30;
    msm_shape shape;
    reason why;
    ASSERT_OK(msm_shape_choose(&shape, count, 96, 255, &options, 78 * gib, &why));
    cr_assert(shape.tables && shape.piece == count && shape.affine_rounds > 0);
    ASSERT_OK(msm_shape_choose(&shape, count, 96, 255, &options, 8 * gib, &why));
    cr_assert(!shape.tables && !shape.streams && shape.piece < count && shape.bytes < 8 * gib);
    ASSERT_OK(msm_shape_choose(&shape, count, 96, 255, &options, 2 * gib, &why));
    cr_assert(shape.streams && shape.bytes < 2 * gib);
    options.tables = 1;
    ASSERT_FAILS(msm_shape_choose(&shape, count, 96, 255, &options, 8 * gib, &why),
                 STATUS_NO_MEMORY, "8192 MiB are free");
}
