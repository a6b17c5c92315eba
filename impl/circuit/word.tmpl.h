// 32-bit words of Booleans, and their sums.

#include "circuit/sha256_constants.h"

// Gives `bit`. Through it the recorder sees which bits of each word's result become variables.
#ifndef LC_TRACED
#define LC_TRACED(work, position, bit) (bit)
#endif

typedef struct {
    boolean bits[WORD_BITS]; // lowest first
} word;

static void word_constant(word *out, uint32_t value) {
    for (unsigned i = 0; i < WORD_BITS; i++)
        out->bits[i] = boolean_constant(value >> i & 1);
}

static uint32_t word_value(const word *in) {
    uint32_t value = 0;
    for (unsigned i = WORD_BITS; i-- > 0;)
        value = value << 1 | in->bits[i].value;
    return value;
}

// The xor of `in` rotated right by two amounts, and then rotated or shifted by a third.
static void word_mix(builder *work, word *out, const word *in, const unsigned amounts[3],
                     bool shift_last) {
    for (unsigned i = 0; i < WORD_BITS; i++)
        out->bits[i] = LC_TRACED(work, i,
                                 boolean_xor(work, in->bits[(i + amounts[0]) % WORD_BITS],
                                             in->bits[(i + amounts[1]) % WORD_BITS]));
    for (unsigned i = 0; i < (shift_last ? WORD_BITS - amounts[2] : WORD_BITS); i++)
        out->bits[i] = LC_TRACED(
            work, i, boolean_xor(work, out->bits[i], in->bits[(i + amounts[2]) % WORD_BITS]));
}

// Several equalities of small numbers share a row, each moved up past the bits of those before.
typedef struct {
    row packed;
    coefficient weight; // 2^bits_used
    unsigned bits_used;
} equalities;

static void equalities_begin(builder *work, equalities *all) {
    row_begin(work, &all->packed);
    all->weight = coefficient_one(work);
    all->bits_used = 0;
}

static void equalities_end(builder *work, equalities *all) {
    if (all->bits_used == 0)
        return;
    add_variable(work, &all->packed.b, VARIABLE_ONE, PLUS);
    row_end(work, &all->packed);
}

static void pack_side(builder *work, lc *packed, const lc *side, const coefficient *weight) {
#if LC_BY_VALUE
    // An operator consumes its operand, and the reference has only borrowed this one.
    lc copy;
    lc_clone(work, &copy, packed);
    lc_drop(work, packed);
    *packed = copy;
#endif
    ADD_SCALED(work, packed, side, weight);
}

static void equalities_add(builder *work, equalities *all, const lc *left, const lc *right,
                           unsigned bits) {
    if (all->bits_used + bits >= work->field.bits - 1) {
        equalities_end(work, all);
        equalities_begin(work, all);
    }
    pack_side(work, &all->packed.a, left, &all->weight);
    pack_side(work, &all->packed.c, right, &all->weight);
    all->bits_used += bits;
    for (unsigned i = 0; i < bits; i++)
        coefficient_double(work, &all->weight);
}

// The sum modulo 2^32 of 2 to 10 words. `out` may be one of them.
static void word_sum(builder *work, equalities *all, word *out, const word *const *operands,
                     unsigned count) {
    lc total, result;
    lc_init(work, &total);
    uint64_t value = 0;
    variable any_variable = VARIABLE_ONE;
    for (unsigned k = 0; k < count; k++) {
        coefficient weight = coefficient_one(work);
        for (unsigned i = 0; i < WORD_BITS; i++) {
            boolean bit = operands[k]->bits[i];
            add_scaled_boolean(work, &total, bit, weight, PLUS);
            coefficient_double(work, &weight);
            value += (uint64_t)bit.value << i;
            any_variable |= bit.which;
        }
    }
    if (any_variable == VARIABLE_ONE) {
        word_constant(out, (uint32_t)value);
        (void)LC_TRACED(work, 0, out->bits[0]);
        lc_drop(work, &total);
        return;
    }

    lc_init(work, &result);
    coefficient weight = coefficient_one(work);
    unsigned bits = bit_length((uint64_t)count * UINT32_MAX);
    for (unsigned i = 0; i < bits; i++) {
        boolean bit = LC_TRACED(work, i, boolean_allocate(work, value >> i & 1));
        ADD_TERM(work, &result, bit.which, &weight);
        coefficient_double(work, &weight);
        if (i < WORD_BITS)
            out->bits[i] = bit;
    }
    equalities_add(work, all, &total, &result, bits);
    lc_drop(work, &result);
    lc_drop(work, &total);
}
