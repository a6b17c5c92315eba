// What the prover's cases share: the curve, and the two processors.
#pragma once

#include "cases/require.h"
#include "library/library.h"
#include "prover/device.h"
#include "ref/curve.h"

// In the order of curve_id and of group_id.
#define CURVE_WORDS "bls12_381|bn254"
#define CURVE_PARAM                                                                                \
    { .name = "curve", .fallback = "bls12_381", .help = "the curve", .words = CURVE_WORDS }
#define GROUP_PARAM                                                                                \
    { .name = "group", .fallback = "g1", .help = "the group", .words = "g1|g2" }

// Every `cpu` variant has it.
#define ISA_SWITCH                                                                                 \
    {                                                                                              \
        .name = "isa", .fallback = "best", .help = "the instructions for field arithmetic",        \
        .words = ISA_WORDS                                                                         \
    }

#define MEMORY_MIB_SWITCH                                                                          \
    {                                                                                              \
        .name = "memory_mib", .fallback = "auto", .help = "device memory to stay within",          \
        .words = "auto", .min = 1, .max = 1 << 24                                                  \
    }

#define LIBRARY_PROOF_SWITCHES                                                                     \
    {.name = "use",                                                                                \
     .fallback = "all",                                                                            \
     .help = "which of the library's kernels; h is its MSM for H alone",                           \
     .words = "all|msm|h|ntt"},                                                                    \
    {                                                                                              \
        .name = "rest", .fallback = "auto",                                                        \
        .help = "where the rest of the proof runs; auto is where the library does",                \
        .words = DEVICE_WORDS                                                                      \
    }

// A library has either or both, so a proof's case has two such variants.
#define LIBRARY_PROOF_VARIANTS(opener, list)                                                       \
    {.name = MSM_SYMBOL,                                                                           \
     .help = "with your own MSM, and your NTT if it has one too",                                  \
     .open = (opener),                                                                             \
     .switches = (list),                                                                           \
     .flags = ASSAY_LIBRARY},                                                                      \
    {                                                                                              \
        .name = NTT_SYMBOL, .help = "with your own NTT", .open = (opener), .switches = (list),     \
        .flags = ASSAY_LIBRARY                                                                     \
    }

// A CPU variant takes its switches one by one, and a CUDA variant as a list or NULL.
#define CPU_VARIANT_OF(opener, text, ...)                                                          \
    {                                                                                              \
        .name = "cpu", .help = (text), .open = (opener), .switches = (const assay_option[]) {      \
            __VA_ARGS__, {                                                                         \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
#define CUDA_VARIANT_OF(opener, text, list)                                                        \
    {                                                                                              \
        .name = "cuda", .help = (text), .open = (opener), .switches = (list),                      \
        .module = CUDA_MODULE_FILE, .flags = ASSAY_GPU                                             \
    }
#define CPU_VARIANT(text, ...) CPU_VARIANT_OF(open_cpu_stages, text, __VA_ARGS__)
#define CUDA_VARIANT(text, list) CUDA_VARIANT_OF(open_cuda_stages, text, list)

// For `prepare`, which belongs to no variant. NULL if there is no module or no GPU.
const device_table *any_device(assay_job *job, curve_id curve);

// Skips the job if there is no module or no GPU.
const cuda_module *start_cuda(assay_job *job);

// As a variant's `open`, each gives its processor's stage_tables, by curve_id.
const void *open_cpu_stages(assay_job *job);
const void *open_cuda_stages(assay_job *job);
// The CPU's, with a user's MSM or NTT in the place of ours.
const void *open_library_msm(assay_job *job);
const void *open_library_ntt(assay_job *job);
// Those that do the rest of a proof, for a variant with LIBRARY_PROOF_SWITCHES. job_guests then
// gives the library's part, and otherwise nothing.
const void *open_library_proof(assay_job *job);
guest_kernels job_guests(curve_id curve);

static inline curve_id job_curve(assay_job *job) {
    return (curve_id)assay_word(job, "curve");
}

static inline group_id job_group(assay_job *job) {
    return (group_id)assay_word(job, "group");
}

static inline const ref_field *job_ref_scalars(assay_job *job) {
    return &ref_curve_of(job_curve(job))->scalars;
}

static inline const ref_group *job_ref_group(assay_job *job) {
    return &ref_curve_of(job_curve(job))->groups[job_group(job)];
}

static inline const stage_tables *job_stages_of(const assay_job *job, curve_id curve) {
    return (const stage_tables *)assay_table(job) + curve;
}

static inline const stage_tables *job_stages(assay_job *job) {
    return job_stages_of(job, job_curve(job));
}

// Allows each callback `seconds` for each of the 2^log_n items: enough for one slow core.
static inline unsigned job_log_n(assay_job *job, double seconds) {
    unsigned log_n = (unsigned)assay_number(job, "log_n");
    assay_allow_seconds(job, seconds * (double)((size_t)1 << log_n));
    return log_n;
}
