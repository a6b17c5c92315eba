// Judges an NTT at any size, over every output. For a random z, the sum of z^i f(g w^i) over all i
// equals (z^n - 1) times the sum of f_j g^j / (z w^j - 1) over the coefficients. A wrong output
// satisfies that with a chance below n / r.
#pragma once

#include "ntt/ntt.h"
#include "ref/series.h"

typedef struct {
    unsigned log_n;
    ntt_kind kind;
    scalar z, sum;
} ref_ntt_claim;

// What the transform of this input must satisfy.
ref_ntt_claim ref_ntt_expect(const ref_field *field, const scalar *input, unsigned log_n,
                             ntt_kind kind, uint64_t seed);

status ref_ntt_check(const ref_field *field, const ref_ntt_claim *claim, const scalar *output,
                     reason *why);

// Runs a table on a vector, which it overwrites.
status ref_ntt_check_table(const ref_field *field, const ntt_table *table, scalar *vector,
                           unsigned log_n, ntt_kind kind, uint64_t seed, reason *why);

// The same at every size up to 2^log_max, on inputs from the field's edges.
status ref_ntt_check_edges(const ref_field *field, const ntt_table *table, unsigned log_max,
                           ntt_kind kind, uint64_t seed, reason *why);
