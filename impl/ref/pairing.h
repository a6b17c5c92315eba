// Tate's pairing by its definition. It is not the ate pairing's value, but a product of either is
// one when the other's is.
#pragma once

#include "ref/curve.h"

// Whether the product of e(g1[i], g2[i]) is one. Points are in their groups, and may be infinite.
bool ref_pairings_cancel(const ref_curve *curve, const ref_point *g1, const ref_point *g2,
                         size_t count);
