// What a key is made of, if its trapdoor is known. Whoever knows it can forge proofs, so such a key
// is for benchmarks and tests only.
#pragma once

#include "groth16/keygen/system.h"

// In Montgomery form.
typedef struct {
    scalar tau, alpha, beta, gamma, delta;
} trapdoor;

trapdoor trapdoor_of(const scalar_field *field, uint64_t seed);

// Writes the key's six points that depend on no circuit. Its curve is set.
void trapdoor_write_points(proving_key *key, const trapdoor *secret);

// Every other point of a key is the generator times one of these, which are in Montgomery form.
typedef struct {
    memory_block memory;
    // For each wire. A's and B's are its polynomials at tau. C's is beta A + alpha B + C, over
    // gamma for the inputs and over delta for the rest.
    scalar *columns[SIDES];
    scalar *h;
} key_exponents;

static inline const scalar *exponents_of(const key_exponents *all, query_id query) {
    return query == QUERY_H ? all->h
                            : all->columns[query == QUERY_A   ? SIDE_A
                                           : query == QUERY_C ? SIDE_C
                                                              : SIDE_B];
}

size_t exponents_bytes(size_t variables, unsigned log_n);
// Close its memory.
status exponents_open_for(key_exponents *made, const constraint_system *system,
                          const trapdoor *secret, quotient_form form, reason *why);

static inline status exponents_open(key_exponents *made, const constraint_system *system,
                                    const trapdoor *secret, reason *why) {
    return exponents_open_for(made, system, secret, QUOTIENT_VALUES, why);
}
