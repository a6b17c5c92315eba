// Judges an NTT at any size, over every output. For a random z, the sum of z^i f(w^i) over all i
// equals (z^n - 1) times the sum of f_j / (z w^j - 1) over the coefficients. A wrong output
// satisfies that with a chance below n / r.
#pragma once

#include "ntt/ntt.h"
#include "ref/field.h"

typedef struct {
    unsigned log_n;
    scalar z, sum;
} ref_ntt_claim;

// The root of unity of order 2^log_n that circom and snarkjs use.
void ref_ntt_root(const ref_field *field, mpz_ptr root, unsigned log_n);

// Writes 2^log_n uniform coefficients. The bytes depend on the arguments alone.
void ref_ntt_make(const ref_field *field, scalar *coefficients, unsigned log_n, uint64_t seed);

// What the transform of these coefficients must satisfy.
ref_ntt_claim ref_ntt_expect(const ref_field *field, const scalar *coefficients, unsigned log_n,
                             uint64_t seed);

// `values` are in bit-reversed order. Gives their weighted sum, which fingerprints them.
status ref_ntt_check(const ref_field *field, scalar *sum, const ref_ntt_claim *claim,
                     const scalar *values, reason *why);

// Runs a table at every size up to 2^log_max, on coefficients from the field's edges.
status ref_ntt_check_edges(const ref_field *field, const ntt_table *table, unsigned log_max,
                           uint64_t seed, reason *why);
