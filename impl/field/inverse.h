// Modular inversion by the division steps of Bernstein and Yang ("Fast constant-time gcd
// computation and modular inversion"), 30 steps at a time. It stops as soon as it is done, so it
// is not constant-time. The host and the device share it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

// Numbers here are in base 2^30. Only the top digit carries a sign.
enum { RADIX_BITS = 30, RADIX_MASK = (1 << RADIX_BITS) - 1, RADIX_DIGITS_MAX = 13 };

// 30 steps take (f, g) to (ff f + fg g, gf f + gg g) / 2^30. A row's magnitudes sum to <= 2^30.
typedef struct {
    int32_t ff, fg, gf, gg;
} divstep_matrix;

static SHARED void radix_from_words(int32_t *digits, int digit_count, const uint32_t *words,
                                    int word_count) {
    UNROLLED
    for (int i = 0; i < digit_count; i++) {
        int word = i * RADIX_BITS / 32;
        uint64_t pair = words[word] | (word + 1 < word_count ? (uint64_t)words[word + 1] << 32 : 0);
        digits[i] = (int32_t)(pair >> i * RADIX_BITS % 32 & RADIX_MASK);
    }
}

static SHARED void radix_to_words(uint32_t *words, int word_count, const int32_t *digits) {
    UNROLLED
    for (int i = 0; i < word_count; i++) {
        int digit = i * 32 / RADIX_BITS;
        uint64_t pair = (uint64_t)digits[digit] | (uint64_t)digits[digit + 1] << RADIX_BITS;
        words[i] = (uint32_t)(pair >> i * 32 % RADIX_BITS);
    }
}

// value = sign * value + times * modulus, where both factors are -1, 0 or 1.
static SHARED void radix_adjust(int32_t *value, int32_t sign, int32_t times, const int32_t *modulus,
                                int count) {
    int32_t carry = 0;
    UNROLLED
    for (int i = 0; i < count; i++) {
        carry += sign * value[i] + times * modulus[i];
        value[i] = i + 1 < count ? carry & RADIX_MASK : carry;
        carry >>= RADIX_BITS;
    }
}

// The next 30 steps depend only on the lowest digits. Delta starts at 1/2, so it is kept doubled.
static SHARED divstep_matrix divsteps(int32_t *twice_delta, uint32_t f, uint32_t g) {
    uint32_t ff = 1, fg = 0, gf = 0, gg = 1;
    int32_t delta = *twice_delta;
    UNROLLED
    for (int step = 0; step < RADIX_BITS; step++) {
        uint32_t odd = 0 - (g & 1), swap = odd & (uint32_t)(-delta >> 31);
        // g takes g - f on a swap, else g + f if it is odd. Adding that to f then swaps them.
        g += ((f ^ swap) - swap) & odd;
        gf += ((ff ^ swap) - swap) & odd;
        gg += ((fg ^ swap) - swap) & odd;
        f += g & swap;
        ff = (ff + (gf & swap)) << 1;
        fg = (fg + (gg & swap)) << 1;
        g >>= 1;
        delta = 2 + (swap ? -delta : delta);
    }
    *twice_delta = delta;
    divstep_matrix steps = {(int32_t)ff, (int32_t)fg, (int32_t)gf, (int32_t)gg};
    return steps;
}

// Applies the matrix to (a, b), adding these multiples of the modulus before the exact division.
static SHARED void divsteps_apply(int32_t *a, int32_t *b, divstep_matrix m, int32_t a_times,
                                  int32_t b_times, const int32_t *modulus, int count) {
    int64_t next_a = 0, next_b = 0;
    UNROLLED
    for (int i = 0; i < count; i++) {
        next_a += (int64_t)m.ff * a[i] + (int64_t)m.fg * b[i] + (int64_t)a_times * modulus[i];
        next_b += (int64_t)m.gf * a[i] + (int64_t)m.gg * b[i] + (int64_t)b_times * modulus[i];
        if (i > 0) {
            a[i - 1] = (int32_t)(next_a & RADIX_MASK);
            b[i - 1] = (int32_t)(next_b & RADIX_MASK);
        }
        next_a >>= RADIX_BITS;
        next_b >>= RADIX_BITS;
    }
    a[count - 1] = (int32_t)next_a;
    b[count - 1] = (int32_t)next_b;
}

// The multiple of the modulus, within +-2^29, that clears the lowest digit of x a + y b.
static SHARED int32_t clearing_multiple(int32_t x, int32_t a, int32_t y, int32_t b,
                                        uint32_t minus_inverse) {
    uint32_t lowest = (uint32_t)x * (uint32_t)a + (uint32_t)y * (uint32_t)b;
    return (int32_t)(lowest * minus_inverse << 2) >> 2;
}

// quotient = numerator / denominator mod an odd prime, or 0 if the denominator is 0. Operands are
// reduced and have 8 or 12 words. `minus_inverse` is -1 / modulus mod 2^32.
static SHARED void words_divide(uint32_t *quotient, const uint32_t *numerator,
                                const uint32_t *denominator, const uint32_t *modulus,
                                uint32_t minus_inverse, int word_count) {
    // Throughout, (d, e) = (f, g) * quotient. Each round lets d and e grow by half the modulus,
    // and the top digit has room for many more rounds than the proven bound of 37.
    int32_t p[RADIX_DIGITS_MAX] = {0}, f[RADIX_DIGITS_MAX] = {0}, g[RADIX_DIGITS_MAX] = {0};
    int32_t d[RADIX_DIGITS_MAX] = {0}, e[RADIX_DIGITS_MAX] = {0};
    int count = word_count + 1;
    radix_from_words(p, count, modulus, word_count);
    radix_from_words(f, count, modulus, word_count);
    radix_from_words(g, count, denominator, word_count);
    radix_from_words(e, count, numerator, word_count);

    for (int32_t twice_delta = 1;;) {
        int32_t left = 0;
        UNROLLED
        for (int i = 0; i < count; i++)
            left |= g[i];
        if (!left)
            break;
        divstep_matrix m = divsteps(&twice_delta, (uint32_t)f[0], (uint32_t)g[0]);
        divsteps_apply(f, g, m, 0, 0, p, count);
        divsteps_apply(d, e, m, clearing_multiple(m.ff, d[0], m.fg, e[0], minus_inverse),
                       clearing_multiple(m.gf, d[0], m.gg, e[0], minus_inverse), p, count);
    }

    radix_adjust(d, f[count - 1] < 0 ? -1 : 1, 0, p, count); // f is now 1 or -1
    while (d[count - 1] >= 0)
        radix_adjust(d, 1, -1, p, count);
    while (d[count - 1] < 0)
        radix_adjust(d, 1, 1, p, count);
    radix_to_words(quotient, word_count, d);
}
