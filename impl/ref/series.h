// Sums over a whole vector at a random point, by which a polynomial is judged at any size. The
// values count as they are, in whichever form, and the totals are reduced.
#pragma once

#include "ref/field.h"

// base^((r - 1) / 2^log_n)
void ref_root_from(const ref_field *field, mpz_ptr root, unsigned base, unsigned log_n);
// The root of unity of order 2^log_n that circom and snarkjs use.
void ref_root(const ref_field *field, mpz_ptr root, unsigned log_n);

// The sum of values[j] weight^j / (first ratio^j - 1). `first` is not zero, and `weight` is NULL
// for one.
void ref_fractions(const ref_field *field, mpz_ptr total, const scalar *values, size_t count,
                   mpz_srcptr first, mpz_srcptr ratio, mpz_srcptr weight);

// The sum of values[i] z^reverse(i), over 2^log_n values.
void ref_reversed_powers(const ref_field *field, mpz_ptr total, const scalar *values,
                         unsigned log_n, mpz_srcptr z);

// The value at z of the polynomial that has values[i] at root^(first + i step), for the root of
// order 2^log_n from `base`, and is zero at that root's other powers.
void ref_interpolate(const ref_field *field, mpz_ptr total, const scalar *values, size_t count,
                     size_t first, size_t step, unsigned base, unsigned log_n, mpz_srcptr z);

// Uniform elements of any field. The bytes depend on the arguments alone.
void ref_fill_uniform(const ref_field *field, void *elements, size_t count, uint64_t seed);
