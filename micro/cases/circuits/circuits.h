// The circuits that the `lc` and `prover` cases can run. Each reads its own parameters.
#pragma once

#include "cases/require.h"
#include "circuit/netlist/netlist.h"
#include "filecoin/shape.h"

typedef struct case_circuit {
    // Refuses a field that it cannot use.
    netlist *(*shape)(assay_job *job, const struct case_circuit *own, const scalar_field *field);
    // For `count` instances, one after the other.
    void (*values)(assay_job *job, const struct case_circuit *own, const netlist *shape,
                   scalar *values, size_t count);
    proof_kind kind; // of one of Filecoin's
} case_circuit;

extern const case_circuit sha256_circuit, poseidon_circuit, porep_circuit, window_post_circuit,
    winning_post_circuit, snap_circuit;

#define CIRCUIT_WORDS "sha256|poseidon|porep|window_post|winning_post|snap"
// The one that the parameter `circuit` names.
static inline const case_circuit *job_circuit(assay_job *job) {
    static const case_circuit *const all[] = {&sha256_circuit,       &poseidon_circuit,
                                              &porep_circuit,        &window_post_circuit,
                                              &winning_post_circuit, &snap_circuit};
    return all[assay_word(job, "circuit")];
}

#define SHA256_PARAMS                                                                              \
    {                                                                                              \
        .name = "blocks", .fallback = "1", .min = 1, .max = 5000,                                  \
        .help = "of 64 bytes, in SHA-256's message; 150 fill a domain of 2^22"                     \
    }
#define POSEIDON_PARAMS                                                                            \
    {.name = "arity",                                                                              \
     .fallback = "8",                                                                              \
     .min = 2,                                                                                     \
     .max = POSEIDON_ARITY_MAX,                                                                    \
     .help = "the values in each Poseidon hash"},                                                  \
    {                                                                                              \
        .name = "hashes", .fallback = "10", .min = 1, .max = 200000, .help = "in Poseidon's chain" \
    }
#define FILECOIN_PARAMS                                                                            \
    {.name = "sector_size",                                                                        \
     .fallback = "auto",                                                                           \
     .words = SECTOR_SIZE_WORDS "|auto",                                                           \
     .help = "auto is the input's, or else 2KiB"},                                                 \
        {.name = "input",                                                                          \
         .fallback = "",                                                                           \
         .kind = ASSAY_FILE,                                                                       \
         .help = "a vanilla proof, in place of a sparse sector"},                                  \
        {.name = "miner_id",                                                                       \
         .fallback = "auto",                                                                       \
         .words = "auto",                                                                          \
         .max = INT64_MAX,                                                                         \
         .help = "auto is a PoRep input's own, or else 1000"},                                     \
    {                                                                                              \
        .name = "randomness", .fallback = "", .help = "a PoSt's, in hex; zeros by default"         \
    }
