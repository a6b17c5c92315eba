// Groth16's keys and proofs in memory. Points are as ec/group.h says.
#pragma once

#include "base/memory.h"
#include "groth16/stages.h"

typedef struct {
    const cpu_curve *curve;
    any_point alpha1, beta2, gamma2, delta2;
    size_t inputs;     // the public values, and the constant 1 before them
    const char *bases; // a G1 point for each input
    bool unsafe;       // made by setup.h, so its trapdoor is known
} verifying_key;

// The sums of a proof. H takes the quotient, and the others the witness.
typedef enum { QUERY_H, QUERY_B2, QUERY_A, QUERY_B1, QUERY_C, QUERIES } query_id;

static inline group_id query_group(query_id query) {
    return query == QUERY_B2 ? GROUP_G2 : GROUP_G1;
}

typedef struct {
    const char *points;
    // Each point's wire, since infinite points are left out. NULL if they follow one another.
    const uint32_t *wires;
    size_t count;
    size_t first_wire; // if there are no `wires`
} key_query;

typedef struct {
    verifying_key verifier;
    any_point beta1, delta1;
    size_t variables;
    unsigned log_n;
    key_query queries[QUERIES];
    matrices rows; // of A and B, with the rows for the inputs; C is empty
    memory_block memory;
    quotient_form form;
    bool encoded; // the queries' points are as ec/encoding.h says
} proving_key;

// All that a key's memory, and its prover's, depends on.
typedef struct {
    const cpu_curve *curve;
    size_t variables, inputs;
    unsigned log_n;
    size_t points[QUERIES];
    matrices_size rows; // zero if the key is without them
    bool encoded;
} key_size;

static inline key_size key_size_of(const proving_key *key) {
    key_size size = {key->verifier.curve, key->variables,         key->verifier.inputs,
                     key->log_n,          .rows = key->rows.size, .encoded = key->encoded};
    for (query_id query = 0; query < QUERIES; query++)
        size.points[query] = key->queries[query].count;
    return size;
}

// In G1, G2 and G1. Unused limbs are zero, so proofs compare as bytes.
typedef struct {
    any_point a, b, c;
} proof;

// The two plain scalars that hide the witness.
typedef struct {
    scalar s, t;
} blinding;
