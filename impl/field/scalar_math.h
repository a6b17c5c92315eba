// Arithmetic in a scalar field that is chosen at run time, in Montgomery form. Results may alias.
#pragma once

#include "field/montgomery.h"
#include "field/scalar.h"

enum { SCALAR_LIMBS = 4 };

static inline bool scalar_equal(const scalar *a, const scalar *b) {
    return limbs_equal(a->limbs, b->limbs, SCALAR_LIMBS);
}

static inline bool scalar_is_zero(const scalar *a) {
    return scalar_equal(a, &(const scalar){{0}});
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
    scalar_sub(field, out, &(const scalar){{0}}, a);
}

void scalar_mul(const scalar_field *field, scalar *out, const scalar *a, const scalar *b);

// From a plain value below the modulus.
static inline void scalar_from_plain(const scalar_field *field, scalar *out, const scalar *plain) {
    scalar_mul(field, out, plain, &field->r_squared);
}
