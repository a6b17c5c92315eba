// The extension c0 + c1 u with u^2 = -1, for the host and the device. It has the verbs of
// fp.tmpl.h. Define before including:
//   FIELD    the type's name, which prefixes every function
//   BASE     the field below it
//   OWN      optional: the prefix of functions to stand for `mul` and `sqr`

#include "base/compiler.h"

#define FE(verb) JOIN(FIELD, verb)
#define PART(verb) JOIN(BASE, verb)

typedef struct {
    BASE c0, c1;
} FIELD;

static SHARED bool FE(equal)(const FIELD *a, const FIELD *b) {
    return PART(equal)(&a->c0, &b->c0) && PART(equal)(&a->c1, &b->c1);
}

static SHARED bool FE(is_zero)(const FIELD *a) {
    return PART(is_zero)(&a->c0) && PART(is_zero)(&a->c1);
}

static SHARED void FE(set_zero)(FIELD *out) {
    PART(set_zero)(&out->c0);
    PART(set_zero)(&out->c1);
}

static SHARED void FE(set_one)(FIELD *out) {
    PART(set_one)(&out->c0);
    PART(set_zero)(&out->c1);
}

static SHARED void FE(add)(FIELD *out, const FIELD *a, const FIELD *b) {
    PART(add)(&out->c0, &a->c0, &b->c0);
    PART(add)(&out->c1, &a->c1, &b->c1);
}

static SHARED void FE(sub)(FIELD *out, const FIELD *a, const FIELD *b) {
    PART(sub)(&out->c0, &a->c0, &b->c0);
    PART(sub)(&out->c1, &a->c1, &b->c1);
}

static SHARED void FE(neg)(FIELD *out, const FIELD *a) {
    PART(neg)(&out->c0, &a->c0);
    PART(neg)(&out->c1, &a->c1);
}

#ifdef OWN
static SHARED void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    JOIN(OWN, mul)(out, a, b);
}

static SHARED void FE(sqr)(FIELD *out, const FIELD *a) {
    JOIN(OWN, sqr)(out, a);
}
#else
// Karatsuba: three base products.
static SHARED void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    BASE real, imaginary, a_sum, b_sum;
    PART(add)(&a_sum, &a->c0, &a->c1);
    PART(add)(&b_sum, &b->c0, &b->c1);
    PART(mul)(&a_sum, &a_sum, &b_sum);
    PART(mul)(&real, &a->c0, &b->c0);
    PART(mul)(&imaginary, &a->c1, &b->c1);
    PART(sub)(&out->c0, &real, &imaginary);
    PART(sub)(&a_sum, &a_sum, &real);
    PART(sub)(&out->c1, &a_sum, &imaginary);
}

// (c0 + c1)(c0 - c1) + 2 c0 c1 u: two base products.
static SHARED void FE(sqr)(FIELD *out, const FIELD *a) {
    BASE sum, difference, cross;
    PART(add)(&sum, &a->c0, &a->c1);
    PART(sub)(&difference, &a->c0, &a->c1);
    PART(mul)(&cross, &a->c0, &a->c1);
    PART(mul)(&out->c0, &sum, &difference);
    PART(add)(&out->c1, &cross, &cross);
}
#endif

#include "field/mul_sub.tmpl.h"

// The conjugate over the norm.
static SHARED void FE(invert)(FIELD *out, const FIELD *a) {
    BASE minus_c1, norm;
    PART(neg)(&minus_c1, &a->c1);
    PART(mul_sub)(&norm, &a->c0, &a->c0, &a->c1, &minus_c1);
    PART(invert)(&norm, &norm);
    PART(mul)(&out->c0, &a->c0, &norm);
    PART(mul)(&out->c1, &minus_c1, &norm);
}

#undef PART
#undef FE
#undef OWN
#undef BASE
#undef FIELD
