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
