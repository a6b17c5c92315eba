// Prime fields and their quadratic extensions by definition, in GMP: slow, obvious, and sharing no
// arithmetic with the code that they judge. Results may alias operands.
#pragma once

#include <gmp.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/rng.h"
#include "field/scalar.h"

// c[0] + c[1] u, with u^2 = -1. In a prime field c[1] stays 0.
typedef struct {
    mpz_t c[2];
} ref_element;

typedef struct {
    mpz_t modulus;
    mpz_t r, r_inverse; // Montgomery's R, reduced
    size_t limbs;       // of one coefficient
    size_t degree;      // 1 or 2
} ref_field;

// `modulus` is in the form that mpz_set_str reads.
void ref_field_init(ref_field *field, const char *modulus, size_t degree);

void ref_element_init(ref_element *element);
void ref_element_clear(ref_element *element);
void ref_element_set(ref_element *out, const ref_element *a);
bool ref_element_equal(const ref_element *a, const ref_element *b);
bool ref_element_is_zero(const ref_element *a);

void ref_add(const ref_field *field, ref_element *out, const ref_element *a, const ref_element *b);
void ref_sub(const ref_field *field, ref_element *out, const ref_element *a, const ref_element *b);
void ref_mul(const ref_field *field, ref_element *out, const ref_element *a, const ref_element *b);
// `exponent` is not negative.
void ref_pow(const ref_field *field, ref_element *out, const ref_element *a, mpz_srcptr exponent);
// Zero gives zero.
void ref_invert(const ref_field *field, ref_element *out, const ref_element *a);

// To and from the Montgomery limbs that the code under test uses.
size_t ref_element_bytes(const ref_field *field);
void ref_element_store(const ref_field *field, void *limbs, const ref_element *element);
void ref_element_load(const ref_field *field, ref_element *element, const void *limbs);

// Plain limbs, zero-filled up to `count`.
void ref_integer_store(void *limbs, size_t count, mpz_srcptr value);
// A read-only integer over a scalar's limbs, which needs no clearing.
mpz_srcptr ref_scalar_view(mpz_ptr view, const scalar *value);

// Takes scalars out of Montgomery form.
void ref_plain_copy(const ref_field *field, scalar *plain, const scalar *values, size_t count);
// The first of `count` scalars that is not below the modulus, or `count`.
size_t ref_first_unreduced(const ref_field *field, const scalar *values, size_t count);

// Uniform below the modulus.
void ref_random_limbs(const ref_field *field, uint64_t *limbs, rng *generator);
// Below the modulus, and often 0, 1, -1, about a half, or long runs of equal bits.
void ref_edge_limbs(const ref_field *field, uint64_t *limbs, rng *generator);
