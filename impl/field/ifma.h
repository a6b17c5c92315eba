// Eight numbers side by side in base 2^52, for AVX-512 IFMA: vector i has digit i of each. Counts
// must be constants. Include <immintrin.h> first, and this between BEGIN_IFMA and END_IFMA.
#pragma once

#include "field/lanes.h"
#include "field/montgomery.h"

enum { IFMA_BITS = 52, IFMA_DIGITS_MAX = 8 };
#define IFMA_MASK ((UINT64_C(1) << IFMA_BITS) - 1)
#define IFMA_DIGITS(limbs) ((64 * (limbs) + IFMA_BITS - 1) / IFMA_BITS)

typedef uint64_t ifma_vector __attribute__((vector_size(64)));

static ALWAYS_INLINE ifma_vector ifma_add_low(ifma_vector sum, ifma_vector a, ifma_vector b) {
    return (ifma_vector)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

static ALWAYS_INLINE ifma_vector ifma_add_high(ifma_vector sum, ifma_vector a, ifma_vector b) {
    return (ifma_vector)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

// What a digit that may be negative passes to the next.
static ALWAYS_INLINE ifma_vector ifma_carry(ifma_vector digit) {
    return (ifma_vector)_mm512_srai_epi64((__m512i)digit, IFMA_BITS);
}

static ALWAYS_INLINE ifma_vector ifma_blend(lane_mask lanes, ifma_vector others, ifma_vector a) {
    return (ifma_vector)_mm512_mask_blend_epi64(lanes, (__m512i)others, (__m512i)a);
}

// Digit i of one number, in every lane.
static ALWAYS_INLINE ifma_vector ifma_constant(const uint64_t *limbs, int count, int i) {
    int limb = IFMA_BITS * i / 64;
    uint128 pair = limbs[limb] | (limb + 1 < count ? (uint128)limbs[limb + 1] << 64 : 0);
    return (ifma_vector){0} + ((uint64_t)(pair >> IFMA_BITS * i % 64) & IFMA_MASK);
}

// Two limbs from each of the lanes `first`, `first` + 2 and so on.
static ALWAYS_INLINE __m512i ifma_load_alternate(const char *const *at, size_t offset, int first) {
    __m512i pairs = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(at[first] + offset)));
    pairs = _mm512_inserti64x2(pairs, _mm_loadu_si128((const void *)(at[first + 2] + offset)), 1);
    pairs = _mm512_inserti64x2(pairs, _mm_loadu_si128((const void *)(at[first + 4] + offset)), 2);
    return _mm512_inserti64x2(pairs, _mm_loadu_si128((const void *)(at[first + 6] + offset)), 3);
}

static ALWAYS_INLINE void ifma_store_alternate(char *const *at, size_t offset, int first,
                                               __m512i pairs) {
    _mm_storeu_si128((void *)(at[first] + offset), _mm512_castsi512_si128(pairs));
    _mm_storeu_si128((void *)(at[first + 2] + offset), _mm512_extracti64x2_epi64(pairs, 1));
    _mm_storeu_si128((void *)(at[first + 4] + offset), _mm512_extracti64x2_epi64(pairs, 2));
    _mm_storeu_si128((void *)(at[first + 6] + offset), _mm512_extracti64x2_epi64(pairs, 3));
}

// `count` limbs from each address; it is even. Gather instructions would be slower.
static ALWAYS_INLINE void ifma_load(ifma_vector *digits, const char *const *at, size_t offset,
                                    int count) {
    ifma_vector limbs[LIMBS_MAX + 1] = {{0}};
    UNROLLED
    for (int i = 0; i < count; i += 2) {
        __m512i even = ifma_load_alternate(at, offset + 8 * (size_t)i, 0);
        __m512i odd = ifma_load_alternate(at, offset + 8 * (size_t)i, 1);
        limbs[i] = (ifma_vector)_mm512_unpacklo_epi64(even, odd);
        limbs[i + 1] = (ifma_vector)_mm512_unpackhi_epi64(even, odd);
    }
    UNROLLED
    for (int i = 0; i < IFMA_DIGITS(count); i++) {
        int limb = IFMA_BITS * i / 64, shift = IFMA_BITS * i % 64;
        ifma_vector digit = limbs[limb] >> shift;
        if (shift + IFMA_BITS > 64)
            digit |= limbs[limb + 1] << (64 - shift);
        digits[i] = digit & IFMA_MASK;
    }
}

static ALWAYS_INLINE void ifma_store(char *const *at, size_t offset, const ifma_vector *digits,
                                     int count) {
    ifma_vector limbs[LIMBS_MAX + 1] = {{0}};
    UNROLLED
    for (int i = 0; i < IFMA_DIGITS(count); i++) {
        int limb = IFMA_BITS * i / 64, shift = IFMA_BITS * i % 64;
        limbs[limb] |= digits[i] << shift;
        if (shift + IFMA_BITS > 64)
            limbs[limb + 1] |= digits[i] >> (64 - shift);
    }
    UNROLLED
    for (int i = 0; i < count; i += 2) {
        __m512i low = (__m512i)limbs[i], high = (__m512i)limbs[i + 1];
        ifma_store_alternate(at, offset + 8 * (size_t)i, 0, _mm512_unpacklo_epi64(low, high));
        ifma_store_alternate(at, offset + 8 * (size_t)i, 1, _mm512_unpackhi_epi64(low, high));
    }
}

// Brings a value in [-modulus, modulus), whose digits may be too large or negative, to its
// canonical digits. `count` is the modulus's limbs.
static ALWAYS_INLINE void ifma_settle(ifma_vector *out, const ifma_vector *loose,
                                      const uint64_t *modulus, int count) {
    ifma_vector carry = loose[0];
    UNROLLED
    for (int i = 1; i < IFMA_DIGITS(count); i++)
        carry = loose[i] + ifma_carry(carry);
    lane_mask negative = _mm512_movepi64_mask((__m512i)carry);
    carry = (ifma_vector){0};
    UNROLLED
    for (int i = 0; i < IFMA_DIGITS(count); i++) {
        ifma_vector digit =
            ifma_blend(negative, loose[i], loose[i] + ifma_constant(modulus, count, i)) + carry;
        carry = ifma_carry(digit);
        out[i] = digit & IFMA_MASK;
    }
}

// a b / 2^(64 count), as montgomery_mul gives it. The rows divide by a few bits more than that, so
// b is first shifted up by as many.
static ALWAYS_INLINE void ifma_mul(ifma_vector *out, const ifma_vector *a, const ifma_vector *b,
                                   const uint64_t *modulus, uint64_t minus_inverse, int count) {
    const int digits = IFMA_DIGITS(count), spare = IFMA_BITS * digits - 64 * count;
    const ifma_vector zero = {0};
    ifma_vector total[2 * IFMA_DIGITS_MAX] = {{0}};
    UNROLLED
    for (int i = 0; i < digits; i++) {
        ifma_vector *row = total + i;
        // The multiplier ignores the bits above 52.
        ifma_vector factor = b[i] << spare | (i > 0 ? b[i - 1] >> (IFMA_BITS - spare) : zero);
        row[digits] = zero - ifma_constant(modulus, count, i);
        UNROLLED
        for (int j = 0; j < digits; j++) {
            row[j] = ifma_add_low(row[j], a[j], factor);
            row[j + 1] = ifma_add_high(row[j + 1], a[j], factor);
        }
        factor = ifma_add_low(zero, row[0], zero + minus_inverse);
        UNROLLED
        for (int j = 0; j < digits; j++) {
            row[j] = ifma_add_low(row[j], ifma_constant(modulus, count, j), factor);
            row[j + 1] = ifma_add_high(row[j + 1], ifma_constant(modulus, count, j), factor);
        }
        row[1] += ifma_carry(row[0]);
    }
    // The upper half started at minus the modulus.
    ifma_settle(out, total + digits, modulus, count);
}
