#include "cases/prover/msm_job.h"

static void *setup(assay_job *job) {
    return msm_job_setup(job, true);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    msm_state *state = opaque;
    readings phases = {0};
    reason why;
    require(job,
            state->table->sum_ones(state->plan, &state->got.ones, &state->got.wide, &phases, &why),
            &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const msm_state *state = opaque;
    if (state->got.wide != state->expected->wide)
        assay_fail(job, "%zu scalars are left for the MSM, but %zu are neither 0 nor 1",
                   state->got.wide, state->expected->wide);
    msm_job_check_point(job, &state->got.ones, &state->expected->ones);
}

static const assay_case batch_add_case = {
    .name = "prover/batch_add",
    .help = "splits the zeros and ones off an MSM's scalars, and sums the ones' points",
    .unit = "operation",
    .params =
        (const assay_option[]){
            CURVE_PARAM, GROUP_PARAM, POINTS_PARAM("16"), SCALARS_PARAM("witness"), {0}},
    .variants =
        (const assay_variant[]){CPU_VARIANT("batched affine additions, on all cores", ISA_SWITCH),
                                CUDA_VARIANT("with points and scalars on the device", NULL),
                                {0}},
    .prepare = msm_job_prepare,
    .setup = setup,
    .reset = msm_job_reset,
    .loop = loop,
    .check = check,
    .clauses = (const assay_clause[]){{.name = "edges", .check = msm_job_check_edges}, {0}},
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(batch_add_case)
