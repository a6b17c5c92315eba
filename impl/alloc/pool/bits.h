// Ranges of bits in an array of words. A range is [first, end).
#pragma once

#include <stdbool.h>

#include "base/numbers.h"

// Those of the range's bits that are in the word, which overlaps it.
static inline uint64_t bits_within(size_t word, size_t first, size_t end) {
    return UINT64_MAX << excess_over(first, 64 * word) &
           UINT64_MAX >> excess_over(64 * word + 64, end);
}

static inline void bits_assign(uint64_t *words, size_t first, size_t end, bool value) {
    for (size_t word = first / 64; 64 * word < end; word++) {
        uint64_t mask = bits_within(word, first, end);
        words[word] = value ? words[word] | mask : words[word] & ~mask;
    }
}

static inline size_t bits_count(const uint64_t *words, size_t first, size_t end) {
    size_t count = 0;
    for (size_t word = first / 64; 64 * word < end; word++)
        count += count_bits(words[word] & bits_within(word, first, end));
    return count;
}

// The first bit of the range that has the value, or else its end.
static inline size_t bits_find(const uint64_t *words, size_t first, size_t end, bool value) {
    for (size_t word = first / 64; 64 * word < end; word++) {
        uint64_t found = (value ? words[word] : ~words[word]) & bits_within(word, first, end);
        if (found)
            return 64 * word + (size_t)__builtin_ctzll(found);
    }
    return end;
}
