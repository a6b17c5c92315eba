// What prover/msm and prover/batch_add share: points with known multiples, their scalars, and a
// plan.
#pragma once

#include "cases/prover/stages.h"
#include "ref/msm.h"

#define POINTS_PARAM(usual)                                                                        \
    { .name = "log_n", .fallback = (usual), .help = "2^log_n points", .max = MSM_LOG_MAX }
// In the order of scalar_mix.
#define SCALARS_PARAM(usual)                                                                       \
    {                                                                                              \
        .name = "scalars", .fallback = (usual), .help = "a witness is 45% zeros and 45% ones",     \
        .words = "uniform|witness|equal"                                                           \
    }

typedef struct {
    const msm_table *table;
    void *plan;
    const ref_msm_claim *expected;
    ref_msm_claim got;
} msm_state;

void msm_job_prepare(assay_job *job);
// With `ones_only` the plan is for `sum_ones`.
msm_state *msm_job_setup(assay_job *job, bool ones_only);
void msm_job_reset(assay_job *job, void *state);
// Also gives the digest.
void msm_job_check_point(assay_job *job, const any_point *got, const any_point *expected);
void msm_job_check_edges(assay_job *job);
