// An element of either curve's scalar field, where code serves both without knowing which.
#pragma once

#include <stdint.h>

// Little-endian and below the field's modulus. Each interface says if it is in Montgomery form.
typedef struct {
    uint64_t limbs[4];
} scalar;

// `one` and `r_squared` are R and R^2 for Montgomery's R = 2^256.
typedef struct {
    scalar modulus, one, r_squared;
    uint64_t minus_inverse;
    unsigned bits;
} scalar_field;
