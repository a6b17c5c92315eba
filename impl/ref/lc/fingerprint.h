// Digests of a constraint system and its witness, cheap enough for 2^27 rows. Each is a sum modulo
// 2^64 with one part for each item, so the items may come in any order and from any thread.
// Scalars are in Montgomery form, and variables count from the constant 1, inputs first.
#pragma once

#include "base/rng.h"
#include "base/status.h"
#include "lc/builder.h"

typedef struct {
    uint64_t matrices[SIDES], density[SIDE_C], witness, values[SIDES];
} fingerprint;

static inline uint64_t fingerprint_part(uint64_t position, const scalar *value) {
    return rng_mix(rng_mix(position + 1) + value->limbs[0] * 0x9e3779b97f4a7c15 +
                   value->limbs[1] * 0xc2b2ae3d27d4eb4f + value->limbs[2] * 0x165667b19e3779f9 +
                   value->limbs[3] * 0xd6e8feb86659fd93);
}

// `witness` has a part for each variable, at its number, and `values` one for each row.
// A matrix has one for each variable whose merged coefficient in a row is not zero.
static inline uint64_t fingerprint_term(uint64_t row, variable which, const scalar *coefficient) {
    return fingerprint_part(row << 32 | which, coefficient);
}

// A density has one for each variable whose bit is set.
static inline uint64_t fingerprint_dense(variable which) {
    return rng_mix((uint64_t)which + 1);
}

// All but the matrices, on all cores.
fingerprint fingerprint_of_synthesis(const synthesis *made);

// Names the first array that differs. It leaves out the matrices.
status fingerprint_compare(const fingerprint *made, const fingerprint *expected, reason *why);

// For those who work one out: the sum of the parts for values from position `first` on.
uint64_t fingerprint_of_values(size_t first, const scalar *values, size_t count);
uint64_t fingerprint_of_density(const uint64_t *density, size_t variables);
// Adds every sum of `part`. Threads may share `total`.
void fingerprint_add(fingerprint *total, const fingerprint *part);
