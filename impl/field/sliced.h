// Several numbers side by side: vector i has digit i of each. Part of ifma.h and avx2.h, which
// bring the vectors and, after this, the products. A `prime` has a constant number of limbs, and is
// quickest if it is all constant.
//
// A number is *carried* if all but its top digit are within their bits. Otherwise they may be some
// bits too large, or negative. sliced_product and sliced_square take carried numbers that are not
// negative, divide by 2^(all the digits' bits), and leave less than that quotient plus p.
#pragma once

#define DIGIT_MASK(limbs) ((UINT64_C(1) << DIGIT_BITS(limbs)) - 1)
#define DIGIT_COUNT(limbs) ((64 * (limbs) + DIGIT_BITS(limbs) - 1) / DIGIT_BITS(limbs))
// By how many bits those products divide more than montgomery_mul does.
#define SPARE_BITS(limbs) (DIGIT_BITS(limbs) * DIGIT_COUNT(limbs) - 64 * (limbs))
enum { DIGITS_MAX = DIGIT_COUNT(LIMBS_MAX) };

typedef struct {
    const uint64_t *modulus;
    uint64_t minus_inverse;
    int limbs;
} prime;

static ALWAYS_INLINE uint64_t digit_of(const uint64_t *limbs, int count, int i) {
    const int limb = DIGIT_BITS(count) * i / 64;
    const uint128 pair = limbs[limb] | (limb + 1 < count ? (uint128)limbs[limb + 1] << 64 : 0);
    return (uint64_t)(pair >> DIGIT_BITS(count) * i % 64) & DIGIT_MASK(count);
}

static ALWAYS_INLINE vector prime_digit(prime p, int i) {
    return (vector){0} + digit_of(p.modulus, p.limbs, i);
}

static ALWAYS_INLINE void sliced_copy(vector *out, const vector *a, prime p) {
    UNROLLED
    for (int i = 0; i < DIGIT_COUNT(p.limbs); i++)
        out[i] = a[i];
}

static ALWAYS_INLINE void sliced_load(vector *digits, const char *const *at, size_t offset,
                                      prime p) {
    const int bits = DIGIT_BITS(p.limbs);
    vector limbs[LIMBS_MAX + 1] = {{0}};
    UNROLLED
    for (int i = 0; i < p.limbs; i += 2)
        load_two_limbs(limbs + i, at, offset + 8 * (size_t)i);
    UNROLLED
    for (int i = 0; i < DIGIT_COUNT(p.limbs); i++) {
        const int limb = bits * i / 64, shift = bits * i % 64;
        vector digit = limbs[limb] >> shift;
        if (shift + bits > 64)
            digit |= limbs[limb + 1] << (64 - shift);
        digits[i] = digit & DIGIT_MASK(p.limbs);
    }
}

static ALWAYS_INLINE void sliced_store(char *const *at, size_t offset, const vector *digits,
                                       prime p) {
    const int bits = DIGIT_BITS(p.limbs);
    vector limbs[LIMBS_MAX + 1] = {{0}};
    UNROLLED
    for (int i = 0; i < DIGIT_COUNT(p.limbs); i++) {
        const int limb = bits * i / 64, shift = bits * i % 64;
        limbs[limb] |= digits[i] << shift;
        if (shift + bits > 64)
            limbs[limb + 1] |= digits[i] >> (64 - shift);
    }
    UNROLLED
    for (int i = 0; i < p.limbs; i += 2)
        store_two_limbs(at, offset + 8 * (size_t)i, limbs + i);
}

// Writes a + times p, carried.
static ALWAYS_INLINE void sliced_carry(vector *out, const vector *a, int times, prime p) {
    const int top = DIGIT_COUNT(p.limbs) - 1, bits = DIGIT_BITS(p.limbs);
    vector carry = {0};
    UNROLLED
    for (int i = 0; i <= top; i++) {
        const uint64_t constant = digit_of(p.modulus, p.limbs, i) * (uint64_t)times +
                                  (i < top ? CARRY_BIAS : 0) - (i > 0 ? CARRY_BIAS >> bits : 0);
        const vector digit = a[i] + constant + carry;
        carry = vector_carry(digit, bits);
        out[i] = i < top ? digit & DIGIT_MASK(p.limbs) : digit;
    }
}

static ALWAYS_INLINE void sliced_add_prime(vector *out, selection some, int times, prime p) {
    UNROLLED
    for (int i = 0; i < DIGIT_COUNT(p.limbs); i++)
        out[i] = vector_add_some(some, out[i], prime_digit(p, i) * (uint64_t)times);
}

// Writes a + times p, which is in [-p, p), reduced and carried.
static ALWAYS_INLINE void sliced_settle(vector *out, const vector *a, int times, prime p) {
    vector carried[DIGITS_MAX], wrapped[DIGITS_MAX];
    sliced_carry(carried, a, times, p);
    sliced_copy(wrapped, a, p);
    sliced_add_prime(wrapped, select_negative(carried[DIGIT_COUNT(p.limbs) - 1]), 1, p);
    sliced_carry(out, wrapped, times, p);
}

// From (-2p, 2p) to [-p, p). The top digit alone is near enough to decide it.
static ALWAYS_INLINE void sliced_centre(vector *a, bool may_be_low, prime p) {
    const vector top = a[DIGIT_COUNT(p.limbs) - 1];
    const vector half = prime_digit(p, DIGIT_COUNT(p.limbs) - 1) >> 1;
    sliced_add_prime(a, select_negative(half - top), -1, p);
    if (may_be_low)
        sliced_add_prime(a, select_negative(top + half), 1, p);
}

// How many times p is nearest to a number in [0, 32p), give or take a fiftieth.
static ALWAYS_INLINE vector sliced_nearest_multiple(const vector *a, prime p) {
    const int top = DIGIT_COUNT(p.limbs) - 1, drop = 64 * p.limbs - DIGIT_BITS(p.limbs) * top - 16;
    const uint64_t unit = digit_of(p.modulus, p.limbs, top);
    return vector_mul32((a[top] + unit / 2) >> drop,
                        (vector){0} + (UINT64_C(1) << 32) / (unit >> drop)) >>
           32;
}

// A carried number times 2^shift, which must fit.
static ALWAYS_INLINE void sliced_shift(vector *out, const vector *a, int shift, prime p) {
    UNROLLED
    for (int i = DIGIT_COUNT(p.limbs); i-- > 0;) {
        const vector digit =
            a[i] << shift | (i > 0 ? a[i - 1] >> (DIGIT_BITS(p.limbs) - shift) : (vector){0});
        // IFMA ignores the bits above a digit.
        out[i] = DIGIT_BITS(p.limbs) == 52 ? digit : digit & DIGIT_MASK(p.limbs);
    }
}
