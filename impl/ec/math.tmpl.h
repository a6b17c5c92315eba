// The functions of a group_math that work on one point at a time. Define before including:
//   GROUP      the group, from group.tmpl.h
//   FIELD      its coordinates' field
//   CONSTANTS  the prefix of its generated constants

#include "ec/group.h"
#include "field/scalar_math.h"

#define PT(verb) JOIN(GROUP, verb)
#define FE(verb) JOIN(FIELD, verb)

static const PT(affine) PT(generator) = {JOIN(CONSTANTS, X), JOIN(CONSTANTS, Y)};

static void PT(negate)(void *opaque) {
    PT(affine) *point = opaque;
    FE(neg)(&point->y, &point->y);
}

static void PT(accumulate)(void *sum, const void *point) {
    PT(add_affine)(sum, point);
}

// Leading zeros then cost nothing.
static void PT(double_if_finite)(PT(xyzz) * point) {
    if (!FE(is_zero)(&point->zz))
        PT(double)(point);
}

static void PT(horner)(void *sum, const void *terms, size_t count) {
    PT(xyzz) total;
    PT(set_infinite)(&total);
    for (size_t i = count; i-- > 0;) {
        PT(double_if_finite)(&total);
        PT(add)(&total, (const PT(xyzz) *)terms + i);
    }
    PT(to_affine)(sum, &total);
}

static void PT(combine)(void *sum, const void *const *points, const scalar *factors, size_t count) {
    PT(xyzz) total;
    PT(set_infinite)(&total);
    for (size_t bit = SCALAR_BITS_MAX; bit-- > 0;) {
        PT(double_if_finite)(&total);
        for (size_t i = 0; i < count; i++)
            if (scalar_bit(&factors[i], bit))
                PT(accumulate)(&total, points[i]);
    }
    PT(to_affine)(sum, &total);
}

// y^2 - x^3, which is the curve's b.
static FIELD PT(constant_term)(const PT(affine) * point) {
    FIELD term;
    FE(sqr)(&term, &point->x);
    FE(mul_sub)(&term, &point->y, &point->y, &term, &point->x);
    return term;
}

static bool PT(is_on_curve)(const void *opaque) {
    const PT(affine) *point = opaque;
    if (PT(affine_is_infinite)(point))
        return FE(is_zero)(&point->x);
    FIELD given = PT(constant_term)(point), wanted = PT(constant_term)(&PT(generator));
    return FE(equal)(&given, &wanted);
}

#undef FE
#undef PT
#undef CONSTANTS
#undef FIELD
#undef GROUP
