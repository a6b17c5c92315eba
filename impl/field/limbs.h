// Unsigned integers as little-endian arrays of 64-bit limbs. Results may alias operands.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

// <immintrin.h> takes longer to compile than most of the files that include this one.
#if defined(__x86_64__) && defined(__clang__)
#define add_with_carry __builtin_ia32_addcarryx_u64
#define sub_with_borrow __builtin_ia32_subborrow_u64
#elif defined(__x86_64__)
#if __GNUC__ < 11
#include <immintrin.h>
#else
#include <x86gprintrin.h>
#endif
#define add_with_carry _addcarry_u64
#define sub_with_borrow _subborrow_u64
#endif

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

// GCC keeps a carry in the flags only when it is spelt with the intrinsics.
static ALWAYS_INLINE uint8_t limb_add(uint64_t *sum, uint64_t a, uint64_t b, uint8_t carry) {
#ifdef __x86_64__
    unsigned long long low;
    carry = add_with_carry(carry, a, b, &low);
    *sum = low;
    return carry;
#else
    uint128 wide = (uint128)a + b + carry;
    *sum = (uint64_t)wide;
    return (uint8_t)(wide >> 64);
#endif
}

static ALWAYS_INLINE uint8_t limb_sub(uint64_t *rest, uint64_t a, uint64_t b, uint8_t borrow) {
#ifdef __x86_64__
    unsigned long long low;
    borrow = sub_with_borrow(borrow, a, b, &low);
    *rest = low;
    return borrow;
#else
    uint128 wide = (uint128)a - b - borrow;
    *rest = (uint64_t)wide;
    return (uint8_t)(wide >> 64) & 1;
#endif
}

// Returns the carry.
static ALWAYS_INLINE bool limbs_add(uint64_t *sum, const uint64_t *a, const uint64_t *b,
                                    int count) {
    uint8_t carry = 0;
    UNROLLED
    for (int i = 0; i < count; i++)
        carry = limb_add(&sum[i], a[i], b[i], carry);
    return carry;
}

// Returns the borrow, which is whether a < b.
static ALWAYS_INLINE bool limbs_sub(uint64_t *rest, const uint64_t *a, const uint64_t *b,
                                    int count) {
    uint8_t borrow = 0;
    UNROLLED
    for (int i = 0; i < count; i++)
        borrow = limb_sub(&rest[i], a[i], b[i], borrow);
    return borrow;
}

// low, high = a * b, as `count` double-width products split into their halves.
static ALWAYS_INLINE void limbs_products(uint64_t *low, uint64_t *high, const uint64_t *a,
                                         uint64_t b, int count) {
    UNROLLED
    for (int i = 0; i < count; i++) {
        uint128 product = (uint128)a[i] * b;
        low[i] = (uint64_t)product;
        high[i] = (uint64_t)(product >> 64);
    }
}
