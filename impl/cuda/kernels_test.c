// The CUDA module's own source, over the emulator. A GPU runs it under `assay check prover`.
#include "cuda/errors.h"
#include "cuda/module.h"
#include "cuda/msm_shape.h"
#include "ref/groth16.h"
#include "ref/stages_testing.h"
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

Test(cuda_module, only_the_codes_own_errors_are_faults) {
    static const struct {
        const char *name, *cause;
        status outcome;
    } errors[] = {
        {"cudaErrorUnsupportedPtxVersion", "driver is older", STATUS_UNAVAILABLE},
        {"cudaErrorInsufficientDriver", "driver is older", STATUS_UNAVAILABLE},
        {"cudaErrorNoKernelImageForDevice", "CUDA_ARCHS", STATUS_UNAVAILABLE},
        {"cudaErrorDevicesUnavailable", "in use", STATUS_UNAVAILABLE},
        {"cudaErrorMemoryAllocation", "out of memory while testing", STATUS_NO_MEMORY},
        {"cudaErrorIllegalAddress", "failed while testing: its words", STATUS_FAULT},
        {"cudaErrorInvalidDeviceFunction", "failed", STATUS_FAULT},
        {"unrecognized error code", "failed", STATUS_FAULT},
    };
    reason why;
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        ASSERT_FAILS(cuda_error_explain(errors[i].name, "its words", "testing", &why),
                     errors[i].outcome, errors[i].cause);
}

// The widest window has the most counters in shared memory.
Test(cuda_shape, every_sort_fits_the_one_limit_on_shared_memory) {
    for (int window = MSM_WINDOW_MIN; window <= MSM_WINDOW_MAX; window++) {
        msm_shape shape;
        reason why;
        ASSERT_OK(msm_shape_choose(&shape, 1 << 20, 96, 255, &(msm_options){window, 0, 0, MSM_AUTO},
                                   (size_t)78 << 30, &why));
        cr_assert_leq(8 * (shape.tile + shape.bins) + 4, 99 << 10, "window %d", window);
    }
}

Test(cuda_kernels, transforms_are_right_at_every_size) {
    assert_transforms(CURVE_BLS12_381, emulated(CURVE_BLS12_381), 12);
    assert_transforms(CURVE_BN254, emulated(CURVE_BN254), 5);
}

Test(cuda_kernels, chains_end_where_they_should) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        assert_rates(curve, emulated(curve), 5);
}

Test(cuda_kernels, msm_is_complete_in_xyzz) {
    assert_complete(CURVE_BLS12_381, emulated(CURVE_BLS12_381), GROUP_G1,
                    (msm_options){5, 0, 0, MSM_AUTO});
}

Test(cuda_kernels, msm_is_complete_with_affine_rounds_and_a_split) {
    assert_complete(CURVE_BN254, emulated(CURVE_BN254), GROUP_G1,
                    (msm_options){4, 0, 3, MSM_AUTO, .split = true});
}

Test(cuda_kernels, msm_with_tables_in_every_group) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        for (group_id group = 0; group < GROUP_COUNT; group++)
            assert_sum(curve, emulated(curve), group, 11, SCALARS_UNIFORM,
                       (msm_options){7, 1, 2, MSM_AUTO});
}

Test(cuda_kernels, msm_with_skewed_scalars) {
    const stage_tables *stages = emulated(CURVE_BN254);
    for (int split = 0; split < 2; split++) {
        assert_sum(CURVE_BN254, stages, GROUP_G1, 9000, SCALARS_WITNESS,
                   (msm_options){MSM_AUTO, 0, 1, MSM_AUTO, .split = split});
        assert_sum(CURVE_BN254, stages, GROUP_G1, 60, SCALARS_WITNESS,
                   (msm_options){9, 1, 0, MSM_AUTO, .split = split});
    }
    assert_sum(CURVE_BN254, stages, GROUP_G1, 300, SCALARS_EQUAL, (msm_options){6, 0, 0, MSM_AUTO});
}

Test(cuda_kernels, msm_goes_in_pieces_when_memory_is_short) {
    enum { COUNT = 15001 };
    for (int mib = 3; mib <= 5; mib += 2) {
        msm_options options = {4, MSM_AUTO, 0, mib, .split = mib == 5};
        msm_shape shape;
        reason why;
        ASSERT_OK(msm_shape_choose(&shape, COUNT, 96, 255, &options, (size_t)mib << 20, &why));
        cr_assert(shape.piece < COUNT && shape.streams == (mib == 3));
        assert_sum(CURVE_BLS12_381, emulated(CURVE_BLS12_381), GROUP_G1, COUNT, SCALARS_WITNESS,
                   options);
    }
}

Test(cuda_kernels, whole_proofs_are_the_ones_expected) {
    reason why;
    ASSERT_OK(ref_prover_check_edges(&bn254_cpu, emulated(CURVE_BN254),
                                     &(prover_options){.streams = true}, 1, &why));
}

// The emulated card has 4 GiB.
Test(cuda_kernels, a_key_too_large_for_the_card_says_what_it_needs) {
    const proving_key key = {.verifier = {&bn254_cpu}, .variables = 1, .log_n = COSET_LOG_MAX};
    prover *work;
    reason why;
    ASSERT_FAILS(prover_open(&work, &key, emulated(CURVE_BN254), &(prover_options){0}, &why),
                 STATUS_NO_MEMORY, "18432 MiB are needed on the GPU, and 4096 MiB are free");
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

Test(cuda_shape, a_narrower_shape_stays_within_the_scratch_space) {
    msm_options options = {MSM_AUTO, 0, MSM_AUTO, MSM_AUTO, .split = true};
    const size_t count = 3 << 20;
    msm_shape whole;
    reason why;
    ASSERT_OK(msm_shape_choose(&whole, count, 96, 255, &options, (size_t)78 << 30, &why));
    for (size_t wide = count; wide > 0; wide = wide * 7 / 8) {
        msm_shape narrow = msm_shape_narrow(&whole, wide, 96, 255, &options);
        cr_assert(narrow.piece >= wide && narrow.entries <= whole.entries &&
                  narrow.buckets <= whole.buckets && narrow.affine_rounds <= whole.affine_rounds);
        cr_assert(wide > count / 100 || narrow.window < whole.window, "%zu scalars", wide);
    }
}
