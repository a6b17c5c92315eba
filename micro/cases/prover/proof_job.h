// What prover/prove and prover/pipeline share: a key, and the proofs that it must give.
#pragma once

#include "cases/prover/stages.h"
#include "circuit/circuit.h"
#include "groth16/prover.h"
#include "groth16/zkey.h"

enum { PROOFS_MAX = 256, BLOCKS_MAX = 5000 };

#define BLOCKS_PARAM                                                                               \
    {                                                                                              \
        .name = "blocks", .fallback = "1", .min = 1, .max = BLOCKS_MAX,                            \
        .help = "of 64 bytes, in the SHA-256 circuit's message; 150 fill a domain of 2^22"         \
    }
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
    {                                                                                              \
        .name = "streams", .fallback = "1", .help = "run a proof's five sums side by side",        \
        .max = 1                                                                                   \
    }

// The first proof's plain witness follows, and then the .zkey file unless it is the user's.
typedef struct {
    curve_id curve;
    size_t rows, variables, key_bytes;
    proof expected[PROOFS_MAX];
    _Alignas(64) scalar witness[];
} proof_input;

// Makes the input for `count` proofs of the SHA-256 circuit, with a key from a known trapdoor.
void proof_job_prepare(assay_job *job, curve_id curve, size_t count);

// Proof number `index`. Its message is drawn from the seed, and lasts as long as the worker.
circuit proof_job_circuit(assay_job *job, curve_id curve, size_t index);
blinding proof_job_blinding(assay_job *job, curve_id curve, size_t index);

// Gives the time for a key of this many bytes.
void proof_job_allow(assay_job *job, size_t key_bytes, size_t proofs);
// The key in the input, or else the one in `path`.
void proof_job_load_key(assay_job *job, proving_key *key, const char *path, key_parts parts);
prover_options proof_job_options(assay_job *job);

// Also gives the digest.
void proof_job_check(assay_job *job, const proof *made, size_t count);
void proof_job_check_circuits(assay_job *job);
