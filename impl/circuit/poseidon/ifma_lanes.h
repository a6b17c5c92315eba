// A hash in each lane of AVX-512 IFMA, for batch.c.
#pragma once

#include <immintrin.h>

#include "base/isa.h"
#include "circuit/poseidon/poseidon.h"

BEGIN_IFMA

#include "field/ifma.h"

enum { DIGITS = DIGIT_COUNT(SCALAR_LIMBS) };
_Static_assert(LANES == POSEIDON_BATCH, "a hash has a lane");

typedef struct {
    vector digits[DIGITS];
} element;

typedef struct {
    char *starts[LANES];
    size_t offset, step; // with no step, each wire replaces the one before
} wire_list;

static ALWAYS_INLINE prime prime_of(const scalar_field *field) {
    return (prime){field->modulus.limbs, field->minus_inverse, SCALAR_LIMBS};
}

static ALWAYS_INLINE element constant(const scalar_field *field, const scalar *value) {
    (void)field;
    element all;
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        all.digits[i] = (vector){0} + digit_of(value->limbs, SCALAR_LIMBS, i);
    return all;
}

// Makes up for the spare bits that a product divides by.
static ALWAYS_INLINE element as_factor(element a, prime p) {
    sliced_shift(a.digits, a.digits, SPARE_BITS(SCALAR_LIMBS), p);
    return a;
}

static void add(const scalar_field *field, element *out, const element *a, const element *b) {
    element sum;
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        sum.digits[i] = a->digits[i] + b->digits[i];
    sliced_settle(out->digits, sum.digits, -1, prime_of(field));
}

static void multiply(const scalar_field *field, element *out, const element *a, const element *b) {
    const prime p = prime_of(field);
    element product = as_factor(*b, p);
    sliced_product(product.digits, a->digits, product.digits, p);
    sliced_settle(out->digits, product.digits, -1, p);
}

// Each product is below p / 2 once it is divided, so the sum is below 7p.
static element dot(const scalar_field *field, const scalar *weights, const element *values,
                   size_t count) {
    const prime p = prime_of(field);
    vector total[2 * DIGITS] = {{0}}, *upper = total + DIGITS;
    for (size_t k = 0; k < count; k++) {
        const element weight = as_factor(constant(field, &weights[k]), p);
        UNROLLED
        for (int i = 0; i < DIGITS; i++) {
            UNROLLED
            for (int j = 0; j < DIGITS; j++)
                add_product(total + i + j, values[k].digits[j], weight.digits[i]);
        }
    }
    UNROLLED
    for (int i = 0; i < DIGITS; i++)
        reduce_row(total + i, p);
    element sum;
    sliced_take_multiple(upper, sliced_nearest_multiple(upper, p), p);
    sliced_settle(sum.digits, upper, 0, p);
    return sum;
}

static void emit(const scalar_field *field, wire_list *wires, const element *value) {
    sliced_store(wires->starts, wires->offset, value->digits, prime_of(field));
    wires->offset += wires->step;
}

#include "circuit/poseidon/rounds.tmpl.h"

// Lanes to spare repeat the first hash.
static void run_in_lanes(const poseidon *spec, const poseidon_job *jobs, size_t count,
                         bool all_wires) {
    wire_list wires = {.step = all_wires ? sizeof(scalar) : 0};
    const char *values[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const poseidon_job *job = &jobs[lane < count ? lane : 0];
        wires.starts[lane] = (char *)job->out;
        values[lane] = (const char *)job->values;
    }
    element state[POSEIDON_WIDTH_MAX];
    for (unsigned i = 1; i < spec->width; i++)
        sliced_load(state[i].digits, values, (i - 1) * sizeof(scalar), prime_of(&spec->field));
    permute(spec, &wires, state);
}

END_TARGET
