// A scalar's signed digits in any order, for the CPU. They have the number and bounds of those in
// digits.h, which come one after another.
#pragma once

#include <string.h>

#include "base/numbers.h"
#include "field/scalar_math.h"
#include "msm/digits.h"

// Writes twice the smaller of s and r - s, for a plain s. Gives whether it took r - s.
static inline bool booth_open(scalar *doubled, const scalar *value, const scalar_field *field) {
    scalar choices[2] = {*value};
    limbs_sub(choices[1].limbs, field->modulus.limbs, value->limbs, SCALAR_LIMBS);
    bool negated = limbs_below(choices[1].limbs, value->limbs, SCALAR_LIMBS);
    limbs_add(doubled->limbs, choices[negated].limbs, choices[negated].limbs, SCALAR_LIMBS);
    return negated;
}

// Booth's recoding: the window's bits, plus the bit below them, less 2^window if the top one is
// set.
static inline int32_t booth_digit(const scalar *doubled, unsigned index, unsigned window) {
    size_t position = (size_t)index * window;
    size_t byte = min_size(position / 8, sizeof *doubled - sizeof(uint64_t));
    uint64_t word;
    memcpy(&word, (const char *)doubled + byte, sizeof word);
    uint32_t bits = (uint32_t)(word >> (position - 8 * byte)) & ((2U << window) - 1);
    return (int32_t)((bits + 1) >> 1) - (int32_t)(bits >> window << window);
}
