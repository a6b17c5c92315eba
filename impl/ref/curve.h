// The curves by their definitions, with the textbook's chord and tangent. Results may alias
// operands.
#pragma once

#include "curves/curves.h"
#include "ref/field.h"

// Affine. Infinity is (0, 0).
typedef struct {
    ref_element x, y;
} ref_point;

typedef struct {
    const ref_field *scalars;
    ref_field field;
    ref_point generator;
} ref_group;

typedef struct {
    const char *name;
    ref_field scalars;
    ref_group groups[GROUP_COUNT];
} ref_curve;

const ref_curve *ref_curve_of(curve_id curve);

void ref_point_init(ref_point *point);
void ref_point_clear(ref_point *point);
void ref_point_set(ref_point *out, const ref_point *a);
void ref_point_add(const ref_group *group, ref_point *out, const ref_point *a, const ref_point *b);
// The sum of finite `a` and `b`, given the slope of the line through them.
void ref_point_add_along(const ref_group *group, ref_point *out, const ref_point *a,
                         const ref_point *b, const ref_element *slope);
// out = multiple * generator, for a multiple that is not negative.
void ref_point_of(const ref_group *group, ref_point *out, mpz_srcptr multiple);

size_t ref_point_bytes(const ref_group *group);
void ref_point_store(const ref_group *group, void *bytes, const ref_point *point);
// Stores multiple * generator, for any integer, which it reduces.
void ref_multiple_store(const ref_group *group, void *bytes, mpz_ptr multiple);
