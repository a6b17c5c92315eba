// LANES lanes of a prime field; see lanes.h. Include ifma.h or avx2.h first, and define:
//   FIELD      the type's name, which prefixes every function
//   ELEMENT    the field of one lane, from fp.tmpl.h
//   CONSTANTS  the prefix of its generated constants

#define FE(verb) JOIN(FIELD, verb)
#define ONE(verb) JOIN(ELEMENT, verb)
#define LIMBS JOIN(CONSTANTS, LIMBS)
#define DIGITS DIGIT_COUNT(LIMBS)
#define PRIME ((prime){ONE(modulus).limbs, JOIN(CONSTANTS, MINUS_INVERSE), LIMBS})
#define EACH_DIGIT(i)                                                                              \
    UNROLLED                                                                                       \
    for (int i = 0; (i) < DIGITS; (i)++) // NOLINT(bugprone-macro-parentheses): a declaration

typedef struct {
    vector digits[DIGITS];
} FIELD;

static inline void FE(load)(FIELD *out, const char *const *at, size_t offset) {
    sliced_load(out->digits, at, offset, PRIME);
}

static inline void FE(store)(char *const *at, size_t offset, const FIELD *a) {
    sliced_store(at, offset, a->digits, PRIME);
}

static inline lane_mask FE(zeros)(const FIELD *a) {
    vector any = {0};
    EACH_DIGIT(i) any |= a->digits[i];
    return vector_zeros(any);
}

static inline lane_mask FE(matches)(const FIELD *a, const FIELD *b) {
    vector any = {0};
    EACH_DIGIT(i) any |= a->digits[i] ^ b->digits[i];
    return vector_zeros(any);
}

static inline void FE(take)(FIELD *out, lane_mask lanes, const FIELD *a) {
    EACH_DIGIT(i) out->digits[i] = vector_blend(select_lanes(lanes), out->digits[i], a->digits[i]);
}

static inline void FE(set_zero)(FIELD *out) {
    *out = (FIELD){{{0}}};
}

static inline void FE(set_one)(FIELD *out) {
    EACH_DIGIT(i) out->digits[i] = (vector){0} + digit_of(ONE(one).limbs, LIMBS, i);
}

static inline void FE(add)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD sum;
    EACH_DIGIT(i) sum.digits[i] = a->digits[i] + b->digits[i];
    sliced_settle(out->digits, sum.digits, -1, PRIME);
}

static inline void FE(sub)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD rest;
    EACH_DIGIT(i) rest.digits[i] = a->digits[i] - b->digits[i];
    sliced_settle(out->digits, rest.digits, 0, PRIME);
}

static inline void FE(neg)(FIELD *out, const FIELD *a) {
    FE(sub)(out, &(const FIELD){{{0}}}, a);
}

// In every lane.
static inline bool FE(is_zero)(const FIELD *a) {
    return FE(zeros)(a) == (1 << LANES) - 1;
}

static inline bool FE(equal)(const FIELD *a, const FIELD *b) {
    return FE(matches)(a, b) == (1 << LANES) - 1;
}

// Here a loose element is carried, and at most 2p.

static NOINLINE void FE(loose_mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD product;
    sliced_product(PRODUCTS_ARE_CARRIED ? out->digits : product.digits, a->digits, b->digits,
                   PRIME);
    if (!PRODUCTS_ARE_CARRIED)
        sliced_carry(out->digits, product.digits, 0, PRIME);
}

// Cancels loose_mul's factor, which is 2^-SPARE_BITS.
static inline void FE(as_factor)(FIELD *out, const FIELD *a) {
    sliced_shift(out->digits, a->digits, SPARE_BITS(LIMBS), PRIME);
}

static NOINLINE void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD loose;
    FE(as_factor)(&loose, b);
    FE(loose_mul)(&loose, a, &loose);
    sliced_settle(out->digits, loose.digits, -1, PRIME);
}

static inline void FE(sqr)(FIELD *out, const FIELD *a) {
    FE(mul)(out, a, a);
}

#include "field/mul_sub.tmpl.h"

static inline void FE(loose_sub)(FIELD *out, const FIELD *a, lane_mask negated, const FIELD *b) {
    FIELD rest;
    EACH_DIGIT(i) {
        const vector opposite = prime_digit(PRIME, i) - a->digits[i];
        rest.digits[i] = (__builtin_constant_p(negated) && !negated
                              ? a->digits[i]
                              : vector_blend(select_lanes(negated), a->digits[i], opposite)) -
                         b->digits[i];
    }
    sliced_carry(out->digits, rest.digits, 1, PRIME);
}

static inline void FE(mul_less)(FIELD *out, const FIELD *a, const FIELD *b, const FIELD *c) {
    FIELD rest;
    FE(as_factor)(&rest, b);
    FE(loose_mul)(&rest, a, &rest);
    EACH_DIGIT(i) rest.digits[i] -= c->digits[i];
    sliced_centre(rest.digits, false, PRIME);
    sliced_settle(out->digits, rest.digits, 0, PRIME);
}

static NOINLINE __attribute__((unused)) void FE(sqr_less)(FIELD *out, const FIELD *a,
                                                          const FIELD *b, const FIELD *c) {
    FIELD rest;
    if (SPARE_BITS(LIMBS) % 2 == 0) {
        sliced_shift(rest.digits, a->digits, SPARE_BITS(LIMBS) / 2, PRIME);
        sliced_square(rest.digits, rest.digits, PRIME);
    } else {
        FE(as_factor)(&rest, a);
        FE(loose_mul)(&rest, a, &rest);
    }
    EACH_DIGIT(i) rest.digits[i] -= b->digits[i] + c->digits[i];
    sliced_centre(rest.digits, true, PRIME);
    sliced_settle(out->digits, rest.digits, 0, PRIME);
}

// Here an element of level k is not carried, and is below (2^(k + 1) - 0.4) p. A twiddle takes x
// to less than x / 2 + p, and the digits hold 35p.

static inline void FE(as_twiddle)(FIELD *twiddle) {
    FE(as_factor)(twiddle, twiddle);
}

static ALWAYS_INLINE void FE(turn)(FIELD *a, const FIELD *twiddle) {
    FIELD carried;
    sliced_carry(carried.digits, a->digits, 0, PRIME);
    sliced_product(a->digits, carried.digits, twiddle->digits, PRIME);
}

static ALWAYS_INLINE void FE(butterfly)(FIELD *low, FIELD *high, unsigned level) {
    EACH_DIGIT(i) {
        const vector left = low->digits[i], right = high->digits[i];
        low->digits[i] = left + right;
        high->digits[i] = left - right + (prime_digit(PRIME, i) << (level + 1));
    }
}

static inline void FE(lower_level)(FIELD *a) {
    sliced_take_multiple(a->digits, sliced_nearest_multiple(a->digits, PRIME), PRIME);
    sliced_carry(a->digits, a->digits, 1, PRIME);
}

static inline void FE(reduce)(FIELD *a) {
    sliced_take_multiple(a->digits, sliced_nearest_multiple(a->digits, PRIME), PRIME);
    sliced_settle(a->digits, a->digits, 0, PRIME);
}

// It may be loose. No lane may be zero, since they share one inversion.
static inline void FE(invert)(FIELD *out, const FIELD *a) {
    ELEMENT values[LANES], before[LANES], product = ONE(one);
    char *at[LANES];
    for (size_t i = 0; i < LANES; i++)
        at[i] = (char *)&values[i];
    sliced_settle(out->digits, a->digits, -1, PRIME);
    FE(store)(at, 0, out);
    for (size_t i = 0; i < LANES; i++) {
        before[i] = product;
        ONE(mul)(&product, &product, &values[i]);
    }
    ONE(invert)(&product, &product);
    for (size_t i = LANES; i-- > 0;) {
        ONE(mul)(&before[i], &before[i], &product);
        ONE(mul)(&product, &product, &values[i]);
        at[i] = (char *)&before[i];
    }
    FE(load)(out, (const char *const *)at, 0);
}

#undef EACH_DIGIT
#undef PRIME
#undef DIGITS
#undef LIMBS
#undef ONE
#undef FE
#undef CONSTANTS
#undef ELEMENT
#undef FIELD
