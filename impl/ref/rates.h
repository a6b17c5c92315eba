// The inputs of msm/rates.h, and what every chain must come to.
#pragma once

#include "ref/curve.h"

const ref_field *ref_field_of(curve_id curve, field_id field);

void ref_products_expect(const ref_field *field, void *expected, const void *inputs, size_t count);

// The first chains start from the field's edges.
void ref_products_make(const ref_field *field, void *expected, void *inputs, size_t count,
                       uint64_t seed);

// The first chains start from the first addend, from its negative, and from minus all of them.
void ref_additions_make(const ref_group *group, void *expected, void *inputs, size_t count,
                        uint64_t seed);
