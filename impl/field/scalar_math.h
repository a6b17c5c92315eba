// Arithmetic in a scalar field that is chosen at run time, in Montgomery form. Results may alias.
#pragma once

#include <stddef.h>

#include "base/rng.h"
#include "field/montgomery.h"
#include "field/scalar.h"

enum { SCALAR_LIMBS = 4, SCALAR_BITS_MAX = 64 * SCALAR_LIMBS };

static inline bool scalar_equal(const scalar *a, const scalar *b) {
    return limbs_equal(a->limbs, b->limbs, SCALAR_LIMBS);
}

static inline bool scalar_is_zero(const scalar *a) {
    return !(a->limbs[0] | a->limbs[1] | a->limbs[2] | a->limbs[3]);
}

// Of a plain value.
static inline bool scalar_is_bit(const scalar *a) {
    return !(a->limbs[0] >> 1 | a->limbs[1] | a->limbs[2] | a->limbs[3]);
}

static inline bool scalar_bit(const scalar *a, size_t bit) {
    return a->limbs[bit / 64] >> bit % 64 & 1;
}

static inline bool scalar_is_reduced(const scalar_field *field, const scalar *a) {
    return limbs_below(a->limbs, field->modulus.limbs, SCALAR_LIMBS);
}

static inline void scalar_add(const scalar_field *field, scalar *out, const scalar *a,
                              const scalar *b) {
    modular_add(out->limbs, a->limbs, b->limbs, field->modulus.limbs, SCALAR_LIMBS);
}

static inline void scalar_sub(const scalar_field *field, scalar *out, const scalar *a,
                              const scalar *b) {
    modular_sub(out->limbs, a->limbs, b->limbs, field->modulus.limbs, SCALAR_LIMBS);
}

static inline void scalar_neg(const scalar_field *field, scalar *out, const scalar *a) {
    const scalar zero = {{0}};
    scalar_sub(field, out, &zero, a);
}

void scalar_mul(const scalar_field *field, scalar *out, const scalar *a, const scalar *b);
// The sum of `count` products, which is reduced only once. For short sums: a dozen or so.
scalar scalar_dot(const scalar_field *field, const scalar *a, const scalar *b, size_t count);

// From a plain value below the modulus.
static inline void scalar_from_plain(const scalar_field *field, scalar *out, const scalar *plain) {
    scalar_mul(field, out, plain, &field->r_squared);
}

static inline void scalar_to_plain(const scalar_field *field, scalar *plain, const scalar *a) {
    const scalar one = {{1}};
    scalar_mul(field, plain, a, &one);
}

static inline scalar scalar_of(const scalar_field *field, uint64_t number) {
    scalar value = {{number}};
    scalar_from_plain(field, &value, &value);
    return value;
}

// Turns 256 random bits into a uniform value, in either form. Gives false if more are needed.
static inline bool scalar_from_random(const scalar_field *field, scalar *bits) {
    bits->limbs[SCALAR_LIMBS - 1] >>= SCALAR_BITS_MAX - field->bits;
    return scalar_is_reduced(field, bits);
}

// Uniform, and no secret.
scalar scalar_draw(const scalar_field *field, rng *generator);

// `exponent` is plain.
scalar scalar_pow(const scalar_field *field, const scalar *base, const scalar *exponent);
// Zero gives zero.
scalar scalar_inverse(const scalar_field *field, const scalar *a);
