// The circuits that the `lc` and `prover` cases can run. Each reads its own parameters.
#pragma once

#include "cases/require.h"
#include "circuit/netlist/netlist.h"
#include "filecoin/vanilla/vanilla.h"

typedef struct case_circuit {
    const assay_option *params;
    // Refuses a field that it cannot use.
    netlist *(*shape)(assay_job *job, const struct case_circuit *own, const scalar_field *field);
    // For `count` instances, one after the other.
    void (*values)(assay_job *job, const struct case_circuit *own, const netlist *shape,
                   scalar *values, size_t count);
    proof_kind kind; // of one of Filecoin's
} case_circuit;

// Each is NAME_circuit.
#define FOR_EACH_CIRCUIT(X) X(sha256) X(poseidon) X(porep) X(window_post) X(winning_post) X(snap)
// The parameters of them all.
#define EACH_CIRCUITS_PARAMS SHA256_PARAMS, POSEIDON_PARAMS, FILECOIN_PARAMS

#define DECLARE_CIRCUIT(own) extern const case_circuit own##_circuit;
FOR_EACH_CIRCUIT(DECLARE_CIRCUIT)
#define CIRCUIT_WORD(own) "|" #own
#define CIRCUIT_WORDS (&FOR_EACH_CIRCUIT(CIRCUIT_WORD)[1])

// The one that the parameter `circuit` names. Refuses a parameter that only others would read.
const case_circuit *job_circuit(assay_job *job);
// The input that FILECOIN_PARAMS describe, not yet checked, and what it was read or made with.
vanilla *job_vanilla(assay_job *job, proof_kind kind, vanilla_context *context);

#define SHA256_PARAMS                                                                              \
    {                                                                                              \
        .name = "blocks", .fallback = "1", .min = 1, .max = 5000,                                  \
        .help = "of 64 bytes, in SHA-256's message; 150 fill a domain of 2^22"                     \
    }
#define POSEIDON_PARAMS                                                                            \
    {.name = "arity",                                                                              \
     .fallback = "",                                                                               \
     .min = 2,                                                                                     \
     .max = POSEIDON_ARITY_MAX,                                                                    \
     .help = "the values in each Poseidon hash; 8 if it is left out"},                             \
    {                                                                                              \
        .name = "hashes", .fallback = "", .min = 1, .max = 200000,                                 \
        .help = "in Poseidon's chain; 10 if it is left out"                                        \
    }
#define FILECOIN_PARAMS                                                                            \
    {.name = "sector_size",                                                                        \
     .fallback = "",                                                                               \
     .words = SECTOR_SIZE_WORDS,                                                                   \
     .help = "the input's if it is left out, or else 2KiB"},                                       \
        {.name = "input",                                                                          \
         .fallback = "",                                                                           \
         .kind = ASSAY_FILE,                                                                       \
         .help = "a vanilla proof, in place of a sparse sector"},                                  \
        {.name = "miner_id",                                                                       \
         .fallback = "",                                                                           \
         .max = INT64_MAX,                                                                         \
         .help = "a PoRep input's own if it is left out, or else 1000"},                           \
    {                                                                                              \
        .name = "randomness", .fallback = "", .kind = ASSAY_TEXT,                                  \
        .help = "a PoSt's, in hex; zeros if it is left out"                                        \
    }
