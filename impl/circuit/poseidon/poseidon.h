// Poseidon with x^5, as Filecoin uses it. The rounds are in the paper's cheaper form (its appendix
// B): keys are added after the S-boxes, and each partial round has one key and a sparse matrix.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "field/scalar.h"

enum {
    POSEIDON_ARITY_MAX = 11,
    POSEIDON_WIDTH_MAX = POSEIDON_ARITY_MAX + 1,
    POSEIDON_FULL_ROUNDS = 8, // half of them before the partial rounds, and half after
    POSEIDON_PARTIAL_ROUNDS_MAX = 57,
    POSEIDON_WIRES_MAX =
        4 * (POSEIDON_FULL_ROUNDS * POSEIDON_WIDTH_MAX + POSEIDON_PARTIAL_ROUNDS_MAX),
};

typedef struct {
    scalar of[POSEIDON_WIDTH_MAX];
} poseidon_state;

// The identity, but for its first row and column. The corner is the row's.
typedef struct {
    poseidon_state row, column;
} sparse_mix;

// Scalars are in Montgomery form, and matrices are lists of rows.
typedef struct poseidon {
    scalar_field field;
    unsigned width, partial_rounds;
    // poseidon_wires, for users' copies of the gadget, which cannot link to it.
    size_t (*wires)(const struct poseidon *spec, scalar *wires, const scalar *values);
    scalar tag_output;                              // of its first S-box, which is a constant
    poseidon_state first_keys;                      // added before the first S-boxes
    poseidon_state full_keys[POSEIDON_FULL_ROUNDS]; // the last round's are zero
    scalar partial_keys[POSEIDON_PARTIAL_ROUNDS_MAX];
    poseidon_state mix[POSEIDON_WIDTH_MAX];
    poseidon_state mix_before_partial[POSEIDON_WIDTH_MAX];
    sparse_mix partial_mixes[POSEIDON_PARTIAL_ROUNDS_MAX];
} poseidon;

static inline const poseidon_state *poseidon_mix_after(const poseidon *spec, unsigned full_round) {
    return full_round == POSEIDON_FULL_ROUNDS / 2 - 1 ? spec->mix_before_partial : spec->mix;
}

// The tag of a node of a Merkle tree.
static inline uint64_t poseidon_tree_tag(unsigned arity) {
    return ((uint64_t)1 << arity) - 1;
}

// Takes a few milliseconds. `arity` is from 2 to POSEIDON_ARITY_MAX.
void poseidon_derive(poseidon *spec, const scalar_field *field, unsigned arity, uint64_t tag);

// Of `width - 1` values.
scalar poseidon_hash(const poseidon *spec, const scalar *values);
// The same, but writes every variable of the gadget, in its order. The hash is the last.
size_t poseidon_wires(const poseidon *spec, scalar *wires, const scalar *values);

enum { POSEIDON_BATCH = 8 };

typedef struct {
    scalar values[POSEIDON_ARITY_MAX], *out;
} poseidon_job;

// Up to POSEIDON_BATCH hashes, several times as fast as one by one. Each writes all its wires to
// `out`, or else only its hash.
void poseidon_batch(const poseidon *spec, const poseidon_job *jobs, size_t count, bool all_wires);
