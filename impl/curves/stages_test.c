// Every stage, with each set of instructions that this processor has.
#include "base/isa.h"
#include "ref/stages_testing.h"

static void assert_every_stage(cpu_isa isa) {
    if (isa > isa_best())
        cr_skip("this processor does not have %s", isa_name(isa));
    isa_in_use = isa;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        const stage_tables *stages = &cpu_curve_of(curve)->stages;
        assert_transforms(curve, stages, 13);
        assert_rates(curve, stages, 37);
        for (group_id group = 0; group < GROUP_COUNT; group++)
            assert_complete(curve, stages, group,
                            (msm_options){MSM_AUTO, MSM_AUTO, MSM_AUTO, MSM_AUTO, .split = true});
    }
}

Test(cpu_stages, are_right_in_portable_c) {
    assert_every_stage(ISA_PORTABLE);
}

Test(cpu_stages, are_right_with_adx) {
    assert_every_stage(ISA_ADX);
}

Test(cpu_stages, are_right_with_avx2) {
    assert_every_stage(ISA_AVX2);
}

Test(cpu_stages, are_right_with_ifma) {
    assert_every_stage(ISA_IFMA);
}

// The formulas do not need the curve, so coordinates can come from the field's edges, where a bound
// on an unreduced value would fail.
Test(cpu_stages, additions_agree_with_portable_c_at_the_fields_edges) {
    enum { PAIRS = 4096 };
    static any_point operands[2 * PAIRS], sums[2][PAIRS];
    static point_pair pairs[PAIRS];
    void *scratch = aligned_alloc(64, PAIRS * pair_scratch_bytes(POINT_BYTES_MAX));
    rng generator = rng_stream(1, 0);
    for (size_t turn = 0; turn < (size_t)CURVE_COUNT * GROUP_COUNT; turn++) {
        const curve_id curve = (curve_id)(turn / GROUP_COUNT);
        const group_math *group = &cpu_curve_of(curve)->groups[turn % GROUP_COUNT];
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            for (size_t limb = 0; limb < group->point_bytes / 8; limb += group->base->limbs)
                ref_edge_limbs(ref_field_of(curve, FIELD_FP), operands[i].limbs + limb, &generator);
        memset(sums, 0, sizeof sums);
        for (isa_in_use = ISA_PORTABLE; isa_in_use <= isa_best(); isa_in_use++) {
            any_point *own = sums[isa_in_use != ISA_PORTABLE];
            for (size_t i = 0; i < PAIRS; i++)
                pairs[i] = (point_pair){(char *)&operands[2 * i], (char *)&operands[2 * i + 1],
                                        (char *)&own[i], i % 3 == 0};
            group->add_pairs(pairs, PAIRS, scratch);
            cr_assert_arr_eq(own, sums[0], sizeof sums[0], "with %s", isa_name(isa_in_use));
        }
    }
    free(scratch);
}

// These make the unreduced sums of a pass as large as they can be.
Test(cpu_stages, transforms_take_the_largest_values) {
    enum { LOG_N = 2 * PASS_STAGES_MAX };
    static scalar values[1 << LOG_N];
    const ref_field *field = &ref_curve_of(CURVE_BLS12_381)->scalars;
    scalar largest = bls12_381_cpu.scalars.modulus;
    largest.limbs[0]--;
    reason why;
    for (isa_in_use = ISA_PORTABLE; isa_in_use <= isa_best(); isa_in_use++) {
        for (unsigned turn = 0; turn < 3 * NTT_KINDS; turn++) {
            for (size_t i = 0; i < COUNT_OF(values); i++)
                values[i] = count_bits(i) % 2 == turn % 3 ? (scalar){{0}} : largest;
            ASSERT_OK(ref_ntt_check_table(field, bls12_381_cpu.stages.ntt, values, LOG_N,
                                          (ntt_kind)(turn / 3), 1, &why));
        }
    }
}

Test(cpu_stages, msm_is_right_with_every_window) {
    // 5 and 15 divide the scalars' 255 bits, which leaves the top digit no slack.
    for (int window = MSM_WINDOW_MIN; window <= 17; window++)
        assert_sum(CURVE_BLS12_381, &bls12_381_cpu.stages, GROUP_G1, 70, SCALARS_UNIFORM,
                   (msm_options){window, MSM_AUTO, MSM_AUTO, MSM_AUTO});
}

Test(cpu_stages, msm_is_right_over_many_batches_however_skewed) {
    for (scalar_mix mix = SCALARS_UNIFORM; mix <= SCALARS_EQUAL; mix++)
        assert_sum(CURVE_BN254, &bn254_cpu.stages, GROUP_G1, 9001, mix, (msm_options)MSM_AUTOMATIC);
}

Test(cpu_stages, limits_are_refused) {
    const stage_tables *stages = &bls12_381_cpu.stages;
    void *plan;
    reason why;
    ASSERT_FAILS(stages->ntt->open(&plan, NTT_LOG_MAX + 1, NTT_FORWARD, &why), STATUS_BAD_INPUT,
                 "at most 2^28");
    ASSERT_FAILS(stages->ntt->open(&plan, NTT_LOG_MAX, NTT_COSET, &why), STATUS_BAD_INPUT,
                 "at most 2^27");
    ASSERT_FAILS(stages->msm[0]->open(&plan, NULL, 0, &(msm_options){.window = 23}, &why),
                 STATUS_BAD_INPUT, "4 to 22");
}
