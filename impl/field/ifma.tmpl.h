// Eight lanes of a prime field; see lanes.h. Define before including:
//   FIELD      the type's name, which prefixes every function
//   ELEMENT    the field of one lane, from fp.tmpl.h
//   CONSTANTS  the prefix of its generated constants

#include "field/ifma.h"

#define FE(verb) JOIN(FIELD, verb)
#define ONE(verb) JOIN(ELEMENT, verb)
#define LIMBS JOIN(CONSTANTS, LIMBS)
#define DIGITS IFMA_DIGITS(LIMBS)
#define MODULUS ONE(modulus).limbs

typedef struct {
    ifma_vector digits[DIGITS];
} FIELD;

static inline void FE(load)(FIELD *out, const char *const *at, size_t offset) {
    ifma_load(out->digits, at, offset, LIMBS);
}

static inline void FE(store)(char *const *at, size_t offset, const FIELD *a) {
    ifma_store(at, offset, a->digits, LIMBS);
}

static inline lane_mask FE(zeros)(const FIELD *a) {
    ifma_vector any = {0};
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        any |= a->digits[i];
    return _mm512_testn_epi64_mask((__m512i)any, (__m512i)any);
}

static inline void FE(take)(FIELD *out, lane_mask lanes, const FIELD *a) {
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        out->digits[i] = ifma_blend(lanes, out->digits[i], a->digits[i]);
}

static inline void FE(set_zero)(FIELD *out) {
    *out = (FIELD){{{0}}};
}

static inline void FE(set_one)(FIELD *out) {
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        out->digits[i] = ifma_constant(ONE(one).limbs, LIMBS, i);
}

static inline void FE(add)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD loose;
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        loose.digits[i] = a->digits[i] + b->digits[i] - ifma_constant(MODULUS, LIMBS, i);
    ifma_settle(out->digits, loose.digits, MODULUS, LIMBS);
}

static inline void FE(sub)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD loose;
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        loose.digits[i] = a->digits[i] - b->digits[i];
    ifma_settle(out->digits, loose.digits, MODULUS, LIMBS);
}

static inline void FE(neg)(FIELD *out, const FIELD *a) {
    FE(sub)(out, &(const FIELD){{{0}}}, a);
}

// In every lane.
static inline bool FE(is_zero)(const FIELD *a) {
    return FE(zeros)(a) == UINT8_MAX;
}

static inline bool FE(equal)(const FIELD *a, const FIELD *b) {
    FIELD difference;
    FE(sub)(&difference, a, b);
    return FE(is_zero)(&difference);
}

static NOINLINE void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    ifma_mul(out->digits, a->digits, b->digits, MODULUS, JOIN(CONSTANTS, MINUS_INVERSE), LIMBS);
}

static inline void FE(sqr)(FIELD *out, const FIELD *a) {
    FE(mul)(out, a, a);
}

#include "field/mul_sub.tmpl.h"

// No lane may be zero, since they share one inversion.
static inline void FE(invert)(FIELD *out, const FIELD *a) {
    ELEMENT values[WIDEST_LANES], before[WIDEST_LANES], product = ONE(one);
    char *at[WIDEST_LANES];
    for (size_t i = 0; i < WIDEST_LANES; i++)
        at[i] = (char *)&values[i];
    FE(store)(at, 0, a);
    for (size_t i = 0; i < WIDEST_LANES; i++) {
        before[i] = product;
        ONE(mul)(&product, &product, &values[i]);
    }
    ONE(invert)(&product, &product);
    for (size_t i = WIDEST_LANES; i-- > 0;) {
        ONE(mul)(&before[i], &before[i], &product);
        ONE(mul)(&product, &product, &values[i]);
        at[i] = (char *)&before[i];
    }
    FE(load)(out, (const char *const *)at, 0);
}

#undef MODULUS
#undef DIGITS
#undef LIMBS
#undef ONE
#undef FE
#undef CONSTANTS
#undef ELEMENT
#undef FIELD
