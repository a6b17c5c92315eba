// Products of pairings.
#pragma once

#include "ec/group.h"

enum { PAIRINGS_MAX = 4, PAIRING_TERMS = 6 };

// The Fp2 coefficients of 1, w, ..., w^5, one after another, in Montgomery form.
typedef struct {
    uint64_t limbs[PAIRING_TERMS * POINT_BYTES_MAX / 16];
} pairing_value;

// Gives whether the product of e(g1[i], g2[i]) is one, and writes it unless `product` is NULL.
// Points are in their groups, and may be infinite.
typedef bool pairing_function(pairing_value *product, const void *const *g1, const void *const *g2,
                              size_t count);
