// Arithmetic modulo an odd number below 2^(64 count - 1), so that sums never carry out. Operands
// and results are fully reduced, and may alias. `count` must be a constant, at most 6.
#pragma once

#include "base/check.h"
#include "field/limbs.h"

enum { LIMBS_MAX = 6 };

static ALWAYS_INLINE bool limbs_below(const uint64_t *a, const uint64_t *b, int count) {
    uint64_t ignored[LIMBS_MAX];
    return limbs_sub(ignored, a, b, count);
}

static ALWAYS_INLINE bool limbs_equal(const uint64_t *a, const uint64_t *b, int count) {
    uint64_t difference = 0;
    UNROLLED
    for (int i = 0; i < count; i++)
        difference |= a[i] ^ b[i];
    return !difference;
}

// a - b, plus the modulus if that is negative. The borrow is a coin toss, so there is no branch.
static ALWAYS_INLINE void modular_sub(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                      const uint64_t *modulus, int count) {
    uint64_t rest[LIMBS_MAX], wrap[LIMBS_MAX];
    uint64_t mask = 0 - (uint64_t)limbs_sub(rest, a, b, count);
    UNROLLED
    for (int i = 0; i < count; i++) {
        wrap[i] = modulus[i] & mask;
        // Or GCC moves a constant's `and` into the chain of additions, saving the carry around it.
        if (__builtin_constant_p(modulus[0]))
            __asm__ volatile("" : "+r"(wrap[i]));
    }
    limbs_add(out, rest, wrap, count);
    ASSERT(limbs_below(out, modulus, count));
}

static ALWAYS_INLINE void modular_add(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                      const uint64_t *modulus, int count) {
    ASSERT(limbs_below(a, modulus, count) && limbs_below(b, modulus, count));
    uint64_t sum[LIMBS_MAX];
    limbs_add(sum, a, b, count);
    modular_sub(out, sum, modulus, modulus, count);
}

// total += a * b, where `total` has one limb more than `a` and does not overflow.
static ALWAYS_INLINE void limbs_add_row(uint64_t *total, const uint64_t *a, uint64_t b, int count) {
    uint64_t low[LIMBS_MAX], high[LIMBS_MAX];
    limbs_products(low, high, a, b, count);
    total[count] += limbs_add(total, total, low, count);
    limbs_add(total + 1, total + 1, high, count);
}

typedef void row_function(uint64_t *total, const uint64_t *a, uint64_t b, int count);

// a b / 2^(64 count), a row at a time. The total stays below twice the modulus between rows.
// `minus_inverse` is -1 / modulus mod 2^64.
static ALWAYS_INLINE void montgomery_mul(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                         const uint64_t *modulus, uint64_t minus_inverse, int count,
                                         row_function *add_row) {
    ASSERT(limbs_below(a, modulus, count) && limbs_below(b, modulus, count));
    uint64_t total[2 * LIMBS_MAX] = {0};
    UNROLLED
    for (int i = 0; i < count; i++) {
        add_row(total + i, a, b[i], count);
        add_row(total + i, modulus, total[i] * minus_inverse, count);
    }
    modular_sub(out, total + count, modulus, modulus, count);
}
