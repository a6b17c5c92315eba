// What prover/prove and prover/pipeline share: a key, and the proofs that it must give.
#pragma once

#include "cases/circuits/circuits.h"
#include "cases/prover/stages.h"
#include "groth16/circom/zkey.h"
#include "groth16/prover.h"

enum { PROOFS_MAX = 256 };

#define CIRCUIT_PARAMS                                                                             \
    {.name = "circuit",                                                                            \
     .fallback = "sha256",                                                                         \
     .help = "each reads only its own parameters",                                                 \
     .words = CIRCUIT_WORDS},                                                                      \
        EACH_CIRCUITS_PARAMS
#define WINDOW_PER_MSM_SWITCH                                                                      \
    {                                                                                              \
        .name = "window_per_msm", .fallback = "1",                                                 \
        .help = "each MSM chooses its window, or all share one", .max = 1                          \
    }
#define CUDA_PROVER_SWITCHES                                                                       \
    {.name = "tables",                                                                             \
     .fallback = "1",                                                                              \
     .help = "keep multiples of H's points if they fit",                                           \
     .max = 1},                                                                                    \
        {.name = "streams",                                                                        \
         .fallback = "1",                                                                          \
         .help = "run a proof's five sums side by side if they fit",                               \
         .max = 1},                                                                                \
        MEMORY_MIB_SWITCH

// The first proof's plain witness follows, and then, unless the key is the user's, its image and
// each proof's values.
typedef struct {
    curve_id curve;
    size_t variables, key_bytes;
    proof expected[PROOFS_MAX];
    _Alignas(64) scalar witness[];
} proof_input;

// The parameter, where `auto` is BLS12-381.
curve_id proof_job_curve(assay_job *job);

// For a variant's `open`, so before any input is built: skips the job unless the circuit's
// prover fits these stages' processor, and `host_bytes` more fit the host.
void proof_job_plan(assay_job *job, const netlist *shape, const stage_tables *stages,
                    const prover_options *options, bool with_rows, size_t host_bytes);

// Makes the input for `count` proofs of the circuit, with a key from a known trapdoor.
void proof_job_prepare(assay_job *job, size_t count);

netlist *proof_job_shape(assay_job *job);
// Proof number `index`, whose values are in the input.
circuit proof_job_circuit(assay_job *job, const netlist *shape, size_t index);
blinding proof_job_blinding(assay_job *job, curve_id curve, size_t index);

// Gives the time for a key of this many bytes.
void proof_job_allow(assay_job *job, size_t key_bytes, size_t proofs);
// The one in the input, with its rows.
proving_key proof_job_key(assay_job *job);
prover_options proof_job_options(assay_job *job, curve_id curve);

// Also gives the digest.
void proof_job_check(assay_job *job, const proof *made, size_t count);
void proof_job_check_circuits(assay_job *job, curve_id curve);
