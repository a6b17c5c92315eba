// Small integer helpers.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

static SHARED size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static SHARED size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

// Zero if `a` is the smaller.
static SHARED size_t excess_over(size_t a, size_t b) {
    return a > b ? a - b : 0;
}

static SHARED size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

// `step` is a power of two.
static SHARED size_t align_up(size_t value, size_t step) {
    return (value + step - 1) & ~(step - 1);
}

// The bits needed to write `value`; none for zero.
static inline unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

// Spelt out, since without a -march flag the builtin is a library call.
static inline unsigned count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (unsigned)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}
