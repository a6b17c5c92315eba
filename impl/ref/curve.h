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
    struct ref_multiples *multiples; // of the generator
} ref_group;

typedef struct {
    const char *name;
    ref_field scalars;
    ref_group groups[GROUP_COUNT];
    bool is_bn;     // or else BLS12
    mpz_t seed;     // the family's parameter
    ref_element xi; // Fp12 is Fp2[w] with w^6 = xi, and G2 has b / xi on BN and b xi otherwise
} ref_curve;

const ref_curve *ref_curve_of(curve_id curve);

void ref_point_init(ref_point *point);
void ref_point_clear(ref_point *point);
void ref_point_set(ref_point *out, const ref_point *a);
void ref_point_negate(const ref_group *group, ref_point *point);
void ref_point_add(const ref_group *group, ref_point *out, const ref_point *a, const ref_point *b);
// Of the chord or tangent through finite points. If it is vertical, gives false and a slope of
// zero.
bool ref_point_slope(const ref_group *group, ref_element *slope, const ref_point *a,
                     const ref_point *b);
// The sum of finite `a` and `b`, given the slope of the line through them.
void ref_point_add_along(const ref_group *group, ref_point *out, const ref_point *a,
                         const ref_point *b, const ref_element *slope);
// `multiple` is not negative.
void ref_point_mul(const ref_group *group, ref_point *out, const ref_point *base,
                   mpz_srcptr multiple);
// The same for the generator, and a multiple below 2^256.
void ref_point_of(const ref_group *group, ref_point *out, mpz_srcptr multiple);

size_t ref_point_bytes(const ref_group *group);
void ref_point_store(const ref_group *group, void *bytes, const ref_point *point);
void ref_point_load(const ref_group *group, ref_point *point, const void *bytes);
// Stores multiple * generator, for any integer, which it reduces.
void ref_multiple_store(const ref_group *group, void *bytes, mpz_ptr multiple);
// Takes a stored point out of its group but not off the curve, by adding one whose order divides
// the cofactor. In G1 no pairing can see that. False if the group is the whole curve.
bool ref_add_stray_point(const ref_group *group, void *bytes);
