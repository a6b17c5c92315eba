#include "base/testing.h"
#include "ref/msm.h"
#include "ref/ntt.h"

Test(cpu_stages, ntt_is_right_at_every_size) {
    reason why;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        ASSERT_OK(ref_ntt_check_edges(&ref_curve_of(curve)->scalars,
                                      cpu_curve_of(curve)->stages.ntt, 14, 1, &why));
}

Test(cpu_stages, msm_is_complete) {
    // 5 divides the scalars' 255 bits, which leaves the top digit no slack.
    static const int windows[] = {MSM_AUTO, MSM_WINDOW_MIN, 5};
    reason why;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        for (group_id group = 0; group < GROUP_COUNT; group++)
            for (size_t i = 0; i < (group == GROUP_G1 ? COUNT_OF(windows) : 1); i++)
                ASSERT_OK(ref_msm_check_edges(
                    &ref_curve_of(curve)->groups[group], cpu_curve_of(curve)->stages.msm[group],
                    &(msm_options){windows[i], MSM_AUTO, MSM_AUTO, MSM_AUTO}, 1, &why));
}

Test(cpu_stages, limits_are_refused) {
    const stage_tables *stages = &bls12_381_cpu.stages;
    void *plan;
    reason why;
    ASSERT_FAILS(stages->ntt->open(&plan, NTT_LOG_MAX + 1, &why), STATUS_BAD_INPUT, "at most 2^28");
    ASSERT_FAILS(stages->msm[0]->open(&plan, NULL, 0, &(msm_options){.window = 23}, &why),
                 STATUS_BAD_INPUT, "4 to 22");
}
