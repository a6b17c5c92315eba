#include "cases/prover/msm_job.h"

static void *setup(assay_job *job) {
    return msm_job_setup(job, false);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    msm_state *state = opaque;
    readings phases = {0};
    reason why;
    require(job, state->table->run(state->plan, &state->got.sum, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const msm_state *state = opaque;
    msm_job_check_point(job, &state->got.sum, &state->expected->sum);
    readings facts = {0};
    state->table->describe(state->plan, &facts);
    forward_readings(job, assay_fact, &facts);
}

#define WINDOW_SWITCH                                                                              \
    {                                                                                              \
        .name = "window", .fallback = "auto", .help = "bits in a signed digit", .words = "auto",   \
        .min = MSM_WINDOW_MIN, .max = MSM_WINDOW_MAX                                               \
    }

static const assay_option cuda_switches[] = {
    WINDOW_SWITCH,
    {.name = "tables",
     .fallback = "auto",
     .help = "keep each point's multiples; auto if they fit",
     .words = "auto",
     .max = 1},
    {.name = "affine_rounds",
     .fallback = "auto",
     .help = "rounds of batched affine additions",
     .words = "auto",
     .max = MSM_AFFINE_ROUNDS_MAX},
    MEMORY_MIB_SWITCH,
    {.name = "split",
     .fallback = "0",
     .help = "sum the ones apart, and drop the zeros first",
     .max = 1},
    {0},
};

static const assay_case msm_case = {
    .name = "prover/msm",
    .help = "a multi-scalar multiplication, with its result on the host",
    .unit = "operation",
    .params =
        (const assay_option[]){
            CURVE_PARAM, GROUP_PARAM, POINTS_PARAM("14"), SCALARS_PARAM("uniform"), {0}},
    .variants =
        (const assay_variant[]){
            CPU_VARIANT("signed digits and batched affine additions, on all cores", WINDOW_SWITCH,
                        ISA_SWITCH),
            CUDA_VARIANT("with points and scalars on the device", cuda_switches),
            {.name = MSM_SYMBOL,
             .help = "your own MSM, from ASSAY_EXPORT_MSM",
             .open = open_library_msm,
             .flags = ASSAY_LIBRARY},
            {0}},
    .prepare = msm_job_prepare,
    .setup = setup,
    .reset = msm_job_reset,
    .loop = loop,
    .check = check,
    .clauses = (const assay_clause[]){{.name = "edges", .check = msm_job_check_edges}, {0}},
    .flags = ASSAY_ALL_CORES,
};
ASSAY_REGISTER(msm_case)
