// A scalar as signed digits, for the host and the device. Signs halve the buckets, since
// negating a point is free.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

enum { SCALAR_WORDS = 8 };

// The digits that are still to come. Its top bit is spare, so the last digit never carries.
typedef struct {
    uint32_t words[SCALAR_WORDS];
    uint32_t carry;
    bool negated;
} digit_reader;

// Enough for a scalar whose modulus has `scalar_bits` bits.
static SHARED unsigned digit_count(unsigned scalar_bits, unsigned window) {
    return (scalar_bits + window - 1) / window;
}

// Reads the smaller of s and r - s. That frees a bit, and makes -1 as cheap as 1.
static SHARED digit_reader digits_open(const uint32_t *value, const uint32_t *order) {
    uint32_t opposite[SCALAR_WORDS];
    int64_t borrow = 0, comparison = 0;
    UNROLLED
    for (int i = 0; i < SCALAR_WORDS; i++) {
        borrow = (borrow >> 32) + order[i] - value[i];
        opposite[i] = (uint32_t)borrow;
        comparison = (comparison >> 32) + opposite[i] - value[i];
    }
    digit_reader reader;
    reader.carry = 0;
    reader.negated = comparison < 0;
    UNROLLED
    for (int i = 0; i < SCALAR_WORDS; i++)
        reader.words[i] = reader.negated ? opposite[i] : value[i];
    return reader;
}

// The next digit from the low end, within +-2^(window - 1). `window` is 2 to 30.
static SHARED int32_t digits_next(digit_reader *reader, unsigned window) {
    uint32_t raw = (reader->words[0] & ((1U << window) - 1)) + reader->carry;
    UNROLLED
    for (int i = 0; i + 1 < SCALAR_WORDS; i++)
        reader->words[i] =
            (uint32_t)(((uint64_t)reader->words[i + 1] << 32 | reader->words[i]) >> (window & 31));
    reader->words[SCALAR_WORDS - 1] >>= window;
    reader->carry = raw > 1U << (window - 1);
    int32_t digit = (int32_t)raw - (int32_t)(reader->carry << window);
    return reader->negated ? -digit : digit;
}
