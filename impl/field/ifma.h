// What sliced.h needs, for AVX-512 IFMA: eight numbers in base 2^52. Include <immintrin.h> first,
// and this between BEGIN_IFMA and END_TARGET.
#pragma once

#include "field/lanes.h"
#include "field/montgomery.h"

#define LANES 8
#define DIGIT_BITS(limbs) 52
typedef uint64_t vector __attribute__((vector_size(8 * LANES)));
typedef lane_mask selection;

// Carries need no bias, since they are shifted with their sign.
#define CARRY_BIAS UINT64_C(0)

static ALWAYS_INLINE vector vector_carry(vector digit, int bits) {
    return (vector)_mm512_srai_epi64((__m512i)digit, (unsigned)bits);
}

static ALWAYS_INLINE vector vector_mul32(vector a, vector b) {
    return (vector)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

static ALWAYS_INLINE lane_mask vector_zeros(vector a) {
    return _mm512_testn_epi64_mask((__m512i)a, (__m512i)a);
}

static ALWAYS_INLINE selection select_negative(vector a) {
    return _mm512_movepi64_mask((__m512i)a);
}

static ALWAYS_INLINE selection select_lanes(lane_mask lanes) {
    return lanes;
}

static ALWAYS_INLINE vector vector_blend(selection some, vector others, vector a) {
    return (vector)_mm512_mask_blend_epi64(some, (__m512i)others, (__m512i)a);
}

static ALWAYS_INLINE vector vector_add_some(selection some, vector a, vector b) {
    return (vector)_mm512_mask_add_epi64((__m512i)a, some, (__m512i)a, (__m512i)b);
}

// Two limbs from each of the lanes `first`, `first` + 2 and so on. Gathers would be slower.
static ALWAYS_INLINE __m512i load_alternate(const char *const *at, size_t offset, int first) {
    __m512i pairs = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(at[first] + offset)));
    pairs = _mm512_inserti64x2(pairs, _mm_loadu_si128((const void *)(at[first + 2] + offset)), 1);
    pairs = _mm512_inserti64x2(pairs, _mm_loadu_si128((const void *)(at[first + 4] + offset)), 2);
    return _mm512_inserti64x2(pairs, _mm_loadu_si128((const void *)(at[first + 6] + offset)), 3);
}

static ALWAYS_INLINE void store_alternate(char *const *at, size_t offset, int first,
                                          __m512i pairs) {
    _mm_storeu_si128((void *)(at[first] + offset), _mm512_castsi512_si128(pairs));
    _mm_storeu_si128((void *)(at[first + 2] + offset), _mm512_extracti64x2_epi64(pairs, 1));
    _mm_storeu_si128((void *)(at[first + 4] + offset), _mm512_extracti64x2_epi64(pairs, 2));
    _mm_storeu_si128((void *)(at[first + 6] + offset), _mm512_extracti64x2_epi64(pairs, 3));
}

static ALWAYS_INLINE void load_two_limbs(vector *limbs, const char *const *at, size_t offset) {
    __m512i even = load_alternate(at, offset, 0), odd = load_alternate(at, offset, 1);
    limbs[0] = (vector)_mm512_unpacklo_epi64(even, odd);
    limbs[1] = (vector)_mm512_unpackhi_epi64(even, odd);
}

static ALWAYS_INLINE void store_two_limbs(char *const *at, size_t offset, const vector *limbs) {
    store_alternate(at, offset, 0, _mm512_unpacklo_epi64((__m512i)limbs[0], (__m512i)limbs[1]));
    store_alternate(at, offset, 1, _mm512_unpackhi_epi64((__m512i)limbs[0], (__m512i)limbs[1]));
}

#include "field/sliced.h"

// Both ignore the operands' bits above 52.
static ALWAYS_INLINE vector add_low(vector sum, vector a, vector b) {
    return (vector)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

static ALWAYS_INLINE vector add_high(vector sum, vector a, vector b) {
    return (vector)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

static ALWAYS_INLINE void add_product(vector *total, vector a, vector b) {
    total[0] = add_low(total[0], a, b);
    total[1] = add_high(total[1], a, b);
}

// Adds the multiple of the modulus that clears row[0]. That digit's carry is known beforehand,
// which shortens the chain from one row to the next.
static ALWAYS_INLINE void reduce_row(vector *row, prime p) {
    const vector factor = add_low((vector){0}, row[0], (vector){0} + p.minus_inverse);
    row[1] += (row[0] + DIGIT_MASK(p.limbs)) >> DIGIT_BITS(p.limbs);
    row[1] = add_high(row[1], prime_digit(p, 0), factor);
    UNROLLED
    for (int j = 1; j < DIGIT_COUNT(p.limbs); j++)
        add_product(row + j, prime_digit(p, j), factor);
}

static ALWAYS_INLINE void sliced_product(vector *out, const vector *a, const vector *b, prime p) {
    const int digits = DIGIT_COUNT(p.limbs);
    vector total[2 * DIGITS_MAX] = {{0}};
    UNROLLED
    for (int i = 0; i < digits; i++) {
        UNROLLED
        for (int j = 0; j < digits; j++)
            add_product(total + i + j, a[j], b[i]);
        reduce_row(total + i, p);
    }
    sliced_copy(out, total + digits, p);
}

static ALWAYS_INLINE void sliced_square(vector *out, const vector *a, prime p) {
    const int digits = DIGIT_COUNT(p.limbs);
    vector total[2 * DIGITS_MAX] = {{0}};
    UNROLLED
    for (int i = 0; i < digits; i++) {
        UNROLLED
        for (int j = i + 1; j < digits; j++)
            add_product(total + i + j, a[i], a[j]);
    }
    UNROLLED
    for (int i = 0; i < 2 * digits; i += 2) {
        total[i] += total[i];
        total[i + 1] += total[i + 1];
        add_product(total + i, a[i / 2], a[i / 2]);
    }
    UNROLLED
    for (int i = 0; i < digits; i++)
        reduce_row(total + i, p);
    sliced_copy(out, total + digits, p);
}

enum { PRODUCTS_ARE_CARRIED = 0 };

// out -= times p, for a small `times`.
static ALWAYS_INLINE void sliced_take_multiple(vector *out, vector times, prime p) {
    const int top = DIGIT_COUNT(p.limbs) - 1;
    vector multiple[DIGITS_MAX + 1] = {{0}};
    UNROLLED
    for (int i = 0; i <= top; i++)
        add_product(multiple + i, prime_digit(p, i), times);
    UNROLLED
    for (int i = 0; i <= top; i++)
        out[i] -= multiple[i];
}
