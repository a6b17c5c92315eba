// What sliced.h needs, for AVX2: four numbers in digits that its 32-bit multiplier takes. Include
// <immintrin.h> first, and this between BEGIN_AVX2 and END_TARGET.
#pragma once

#include "field/lanes.h"
#include "field/montgomery.h"

#define LANES 4
// 9 digits of 29 bits for four limbs, and 13 of 30 for six.
#define DIGIT_BITS(limbs) (27 + (limbs) / 2)
typedef uint64_t vector __attribute__((vector_size(8 * LANES)));
typedef vector selection;

// There is no signed shift, so a digit first borrows this much from the next.
#define CARRY_BIAS (UINT64_C(1) << 40)

static ALWAYS_INLINE vector vector_carry(vector digit, int bits) {
    return digit >> bits;
}

static ALWAYS_INLINE vector vector_mul32(vector a, vector b) {
    return (vector)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

static ALWAYS_INLINE lane_mask vector_zeros(vector a) {
    return (lane_mask)_mm256_movemask_pd((__m256d)(a == 0));
}

static ALWAYS_INLINE selection select_negative(vector a) {
    return (vector)_mm256_cmpgt_epi64(_mm256_setzero_si256(), (__m256i)a);
}

static ALWAYS_INLINE selection select_lanes(lane_mask lanes) {
    const vector bits = {1, 2, 4, 8};
    return (vector)((bits & lanes) == bits);
}

static ALWAYS_INLINE vector vector_blend(selection some, vector others, vector a) {
    return others ^ ((others ^ a) & some);
}

static ALWAYS_INLINE vector vector_add_some(selection some, vector a, vector b) {
    return a + (b & some);
}

static ALWAYS_INLINE void load_two_limbs(vector *limbs, const char *const *at, size_t offset) {
    __m256i even =
        _mm256_loadu2_m128i((const void *)(at[2] + offset), (const void *)(at[0] + offset));
    __m256i odd =
        _mm256_loadu2_m128i((const void *)(at[3] + offset), (const void *)(at[1] + offset));
    limbs[0] = (vector)_mm256_unpacklo_epi64(even, odd);
    limbs[1] = (vector)_mm256_unpackhi_epi64(even, odd);
}

static ALWAYS_INLINE void store_two_limbs(char *const *at, size_t offset, const vector *limbs) {
    _mm256_storeu2_m128i((void *)(at[2] + offset), (void *)(at[0] + offset),
                         _mm256_unpacklo_epi64((__m256i)limbs[0], (__m256i)limbs[1]));
    _mm256_storeu2_m128i((void *)(at[3] + offset), (void *)(at[1] + offset),
                         _mm256_unpackhi_epi64((__m256i)limbs[0], (__m256i)limbs[1]));
}

#include "field/sliced.h"

// The barrier keeps the order of a column's sum, or GCC makes all its products first and spills.
static ALWAYS_INLINE vector add_product(vector sum, vector a, vector b) {
    sum += vector_mul32(a, b);
    __asm__("" : "+x"(sum));
    return sum;
}

// Montgomery's product a column at a time. For a square, b is twice a, digit by digit.
static ALWAYS_INLINE void scan_columns(vector *out, const vector *a, const vector *b, bool square,
                                       prime p) {
    const int digits = DIGIT_COUNT(p.limbs), bits = DIGIT_BITS(p.limbs);
    const uint64_t mask = DIGIT_MASK(p.limbs);
    vector factors[DIGITS_MAX], result[DIGITS_MAX], carry = {0};
#pragma GCC unroll 32
    for (int column = 0; column < 2 * digits - 1; column++) {
        const int first = column < digits ? 0 : column - digits + 1, last = column - first;
        vector own = {0}, sum = {0};
        UNROLLED
        for (int i = first; i <= last; i++) {
            if (!square || 2 * i <= column)
                own = add_product(own, a[i], (square && 2 * i == column ? a : b)[column - i]);
            if (i < column - 1 || (column >= digits && i < column))
                sum = add_product(sum, factors[i], prime_digit(p, column - i));
        }
        // One lane cannot hold all the products of a long column.
        const bool apart = 2 * (last - first + 1) >= 1 << (64 - 2 * bits);
        sum += apart ? own & mask : own;
        if (column > 0 && column < digits)
            sum = add_product(sum, factors[column - 1], prime_digit(p, 1));
        sum += carry;
        if (column < digits && digit_of(p.modulus, p.limbs, 0) == 1) {
            factors[column] = -sum & mask;
            sum += mask; // carries as the factor would
        } else if (column < digits) {
            factors[column] = vector_mul32(sum, (vector){0} + (p.minus_inverse & mask)) & mask;
            sum = add_product(sum, factors[column], prime_digit(p, 0));
        } else {
            result[column - digits] = sum & mask;
        }
        carry = (sum >> bits) + (apart ? own >> bits : (vector){0});
    }
    result[digits - 1] = carry;
    sliced_copy(out, result, p);
}

static ALWAYS_INLINE void sliced_product(vector *out, const vector *a, const vector *b, prime p) {
    scan_columns(out, a, b, false, p);
}

static ALWAYS_INLINE void sliced_square(vector *out, const vector *a, prime p) {
    vector doubled[DIGITS_MAX];
    UNROLLED
    for (int i = 0; i < DIGIT_COUNT(p.limbs); i++)
        doubled[i] = a[i] + a[i];
    scan_columns(out, a, doubled, true, p);
}

enum { PRODUCTS_ARE_CARRIED = 1 };

// out -= times p, for a small `times`.
static ALWAYS_INLINE void sliced_take_multiple(vector *out, vector times, prime p) {
    UNROLLED
    for (int i = 0; i < DIGIT_COUNT(p.limbs); i++)
        out[i] -= vector_mul32(prime_digit(p, i), times);
}
