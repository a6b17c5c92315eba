// What the prover's cases share: the curve, and the two processors.
#pragma once

#include "cases/require.h"
#include "cuda/module.h"

// In the order of curve_id.
#define CURVE_PARAM                                                                                \
    { .name = "curve", .fallback = "bls12_381", .help = "the curve", .words = "bls12_381|bn254" }

// Skips the job if there is no module or no GPU.
const cuda_module *start_cuda(assay_job *job);

// As a variant's `open`, each gives the stage_tables of the job's curve.
const void *open_cpu_stages(assay_job *job);
const void *open_cuda_stages(assay_job *job);

static inline curve_id job_curve(assay_job *job) {
    return (curve_id)assay_word(job, "curve");
}

static inline const stage_tables *job_stages(const assay_job *job) {
    return assay_table(job);
}
