// Points on y^2 = x^3 + b, in a group of odd order, for the host and the device. Define before
// including:
//   GROUP  the prefix of the types and functions
//   FIELD  the coordinates' field
// The formulas are the XYZZ ones of the Explicit-Formulas Database, made complete: any operand
// may be infinite, equal to the other or opposite to it.

#include "base/compiler.h"

#define PT(verb) JOIN(GROUP, verb)
#define FE(verb) JOIN(FIELD, verb)
#define AFFINE PT(affine)
#define XYZZ PT(xyzz)

// Infinity is (0, 0), which is on none of our curves.
typedef struct {
    FIELD x, y;
} AFFINE;

// The point (x / zz, y / zzz), where zz^3 = zzz^2. It is infinite when zz = 0.
typedef struct {
    FIELD x, y, zz, zzz;
} XYZZ;

static SHARED bool PT(affine_is_infinite)(const AFFINE *point) {
    return FE(is_zero)(&point->y);
}

static SHARED void PT(set_infinite)(XYZZ *out) {
    FE(set_zero)(&out->x);
    out->y = out->zz = out->zzz = out->x;
}

static SHARED void PT(from_affine)(XYZZ *out, const AFFINE *point) {
    out->x = point->x;
    out->y = point->y;
    if (PT(affine_is_infinite)(point))
        FE(set_zero)(&out->zz);
    else
        FE(set_one)(&out->zz);
    out->zzz = out->zz;
}

// Inverting zero gives zero, so infinity needs no case of its own.
static SHARED void PT(to_affine)(AFFINE *out, const XYZZ *point) {
    FIELD inverse;
    FE(invert)(&inverse, &point->zzz);
    FE(mul)(&out->y, &point->y, &inverse);
    FE(mul)(&inverse, &inverse, &point->zz);
    FE(sqr)(&inverse, &inverse);
    FE(mul)(&out->x, &point->x, &inverse);
}

// 6M + 3S. Infinity stays infinite, since zz is only multiplied.
static SHARED void PT(double)(XYZZ *point) {
    FIELD v, w, s, slope;
    FE(add)(&w, &point->y, &point->y);
    FE(sqr)(&v, &w);
    FE(mul)(&w, &w, &v);
    FE(mul)(&s, &point->x, &v);
    FE(mul)(&point->zz, &point->zz, &v);
    FE(mul)(&point->zzz, &point->zzz, &w);
    FE(sqr)(&v, &point->x);
    FE(add)(&slope, &v, &v);
    FE(add)(&slope, &slope, &v);
    FE(sqr)(&point->x, &slope);
    FE(sub)(&point->x, &point->x, &s);
    FE(sub)(&point->x, &point->x, &s);
    FE(sub)(&s, &s, &point->x);
    FE(mul_sub)(&point->y, &slope, &s, &w, &point->y);
}

// Adds the finite point (x, y), which has the same denominators as the finite `sum`. 6M + 2S.
static SHARED void PT(add_aligned)(XYZZ *sum, const FIELD *x, const FIELD *y) {
    FIELD run, rise, squared, q;
    FE(sub)(&run, x, &sum->x);
    FE(sub)(&rise, y, &sum->y);
    // Opposite points go on, and the zero `run` makes their sum infinite.
    if (UNLIKELY(FE(is_zero)(&run) && FE(is_zero)(&rise))) {
        PT(double)(sum);
        return;
    }
    FE(sqr)(&squared, &run);
    FE(mul)(&sum->zz, &sum->zz, &squared);
    FE(mul)(&q, &sum->x, &squared);
    FE(mul)(&run, &run, &squared);
    FE(mul)(&sum->zzz, &sum->zzz, &run);
    FE(sqr)(&sum->x, &rise);
    FE(sub)(&sum->x, &sum->x, &run);
    FE(sub)(&sum->x, &sum->x, &q);
    FE(sub)(&sum->x, &sum->x, &q);
    FE(sub)(&q, &q, &sum->x);
    FE(mul_sub)(&sum->y, &rise, &q, &sum->y, &run);
}

// 8M + 2S.
static SHARED void PT(add_affine)(XYZZ *sum, const AFFINE *point) {
    if (PT(affine_is_infinite)(point))
        return;
    if (FE(is_zero)(&sum->zz)) {
        PT(from_affine)(sum, point);
        return;
    }
    FIELD x, y;
    FE(mul)(&x, &point->x, &sum->zz);
    FE(mul)(&y, &point->y, &sum->zzz);
    PT(add_aligned)(sum, &x, &y);
}

// 12M + 2S. `point` may be `sum`.
static SHARED void PT(add)(XYZZ *sum, const XYZZ *point) {
    if (FE(is_zero)(&point->zz))
        return;
    if (FE(is_zero)(&sum->zz)) {
        *sum = *point;
        return;
    }
    FIELD x, y;
    FE(mul)(&x, &point->x, &sum->zz);
    FE(mul)(&sum->x, &sum->x, &point->zz);
    FE(mul)(&sum->zz, &sum->zz, &point->zz);
    FE(mul)(&y, &point->y, &sum->zzz);
    FE(mul)(&sum->y, &sum->y, &point->zzz);
    FE(mul)(&sum->zzz, &sum->zzz, &point->zzz);
    PT(add_aligned)(sum, &x, &y);
}

#undef XYZZ
#undef AFFINE
#undef FE
#undef PT
#undef FIELD
#undef GROUP
