#include <string.h>

#include "base/numbers.h"
#include "circuit/poseidon/poseidon.h"
#include "field/scalar_math.h"

enum { HALF = POSEIDON_FULL_ROUNDS / 2 };
typedef poseidon_state square_matrix[POSEIDON_WIDTH_MAX];

// The paper's source of round keys: Grain's 80-bit shift register, whose oldest bit is bit 79.
typedef uint128 grain;

static bool grain_step(grain *bits) {
    const grain now = *bits;
    bool next = (now >> 79 ^ now >> 66 ^ now >> 56 ^ now >> 41 ^ now >> 28 ^ now >> 17) & 1;
    *bits = now << 1 | next;
    return next;
}

static grain grain_for(const poseidon *spec) {
    enum { PRIME_FIELD = 1, FIFTH_POWER = 1, WARM_UP = 160 };
    const unsigned values[] = {PRIME_FIELD,   FIFTH_POWER,          spec->field.bits,
                               spec->width,   POSEIDON_FULL_ROUNDS, spec->partial_rounds,
                               (1U << 30) - 1},
                   widths[] = {2, 4, 12, 12, 10, 10, 30};
    grain bits = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        bits = bits << widths[i] | values[i];
    for (int i = 0; i < WARM_UP; i++)
        grain_step(&bits);
    return bits;
}

// Bits come in pairs, and the first says whether the second is kept.
static scalar grain_scalar(grain *bits, const scalar_field *field) {
    scalar value;
    do {
        value = (scalar){{0}};
        for (unsigned left = field->bits; left > 0;) {
            bool kept = grain_step(bits), bit = grain_step(bits);
            value.limbs[(left - 1) / 64] |= (uint64_t)(kept & bit) << (left - 1) % 64;
            left -= kept;
        }
    } while (!scalar_is_reduced(field, &value));
    scalar_from_plain(field, &value, &value);
    return value;
}

// row += factor * other
static void add_multiple(const poseidon *spec, poseidon_state *row, const poseidon_state *other,
                         scalar factor) {
    for (unsigned i = 0; i < spec->width; i++) {
        scalar product;
        scalar_mul(&spec->field, &product, &factor, &other->of[i]);
        scalar_add(&spec->field, &row->of[i], &row->of[i], &product);
    }
}

// The row vector times the matrix.
static poseidon_state combine_rows(const poseidon *spec, const poseidon_state *weights,
                                   const square_matrix rows) {
    poseidon_state sum = {0};
    for (unsigned i = 0; i < spec->width; i++)
        add_multiple(spec, &sum, &rows[i], weights->of[i]);
    return sum;
}

// Gauss-Jordan. No minor of a Cauchy matrix is zero, so no rows are swapped.
static void invert(const poseidon *spec, square_matrix inverse, const square_matrix given) {
    square_matrix rest;
    for (unsigned i = 0; i < spec->width; i++) {
        rest[i] = given[i];
        inverse[i] = (poseidon_state){0};
        inverse[i].of[i] = spec->field.one;
    }
    for (unsigned pivot = 0; pivot < spec->width; pivot++) {
        const scalar reciprocal = scalar_inverse(&spec->field, &rest[pivot].of[pivot]);
        const poseidon_state rest_row = rest[pivot], inverse_row = inverse[pivot];
        for (unsigned i = 0; i < spec->width; i++) {
            // Leaves 1 in the pivot's own row, and 0 in the others.
            scalar factor = i == pivot ? spec->field.one : (scalar){{0}};
            scalar_sub(&spec->field, &factor, &factor, &rest[i].of[pivot]);
            scalar_mul(&spec->field, &factor, &factor, &reciprocal);
            add_multiple(spec, &rest[i], &rest_row, factor);
            add_multiple(spec, &inverse[i], &inverse_row, factor);
        }
    }
}

// Each round's keys move back through the mix before them. In a partial round all but the first
// pass the S-box too, and so join the round before.
static void derive_keys(poseidon *spec, uint64_t tag) {
    poseidon_state keys[POSEIDON_FULL_ROUNDS + POSEIDON_PARTIAL_ROUNDS_MAX] = {0};
    const unsigned rounds = POSEIDON_FULL_ROUNDS + spec->partial_rounds;
    grain bits = grain_for(spec);
    for (unsigned round = 0; round < rounds; round++)
        for (unsigned i = 0; i < spec->width; i++)
            keys[round].of[i] = grain_scalar(&bits, &spec->field);

    square_matrix unmix; // symmetric, as the mix is
    invert(spec, unmix, spec->mix);
    for (unsigned round = rounds - 1; round-- > 0;) {
        poseidon_state moved = combine_rows(spec, &keys[round + 1], unmix);
        if (round >= HALF && round < HALF + spec->partial_rounds) {
            spec->partial_keys[round - HALF] = moved.of[0];
            moved.of[0] = (scalar){{0}};
            add_multiple(spec, &keys[round], &moved, spec->field.one);
        } else {
            spec->full_keys[round < HALF ? round : round - spec->partial_rounds] = moved;
        }
    }
    spec->first_keys = keys[0];
    scalar keyed = scalar_of(&spec->field, tag);
    scalar_add(&spec->field, &keyed, &keyed, &keys[0].of[0]);
    keyed = scalar_pow(&spec->field, &keyed, &(const scalar){{5}});
    scalar_add(&spec->field, &spec->tag_output, &keyed, &spec->full_keys[0].of[0]);
}

// Let D be the mix with the identity's first row and column. The k-th partial round from the end
// mixes with D^(k-1) M, which is a sparse matrix after D^k. That leaves element 0 alone, so it
// passes the S-box and joins the round before.
static void derive_partial_mixes(poseidon *spec) {
    square_matrix minor = {{{spec->field.one}}}, inverse;
    for (unsigned i = 1; i < spec->width; i++) {
        minor[i] = spec->mix[i];
        minor[i].of[0] = (scalar){{0}};
    }
    invert(spec, inverse, minor);
    poseidon_state row = spec->mix[0], *dense = spec->mix_before_partial;
    memcpy(dense, spec->mix, sizeof spec->mix);
    for (unsigned round = spec->partial_rounds; round-- > 0;) {
        sparse_mix *sparse = &spec->partial_mixes[round];
        sparse->row = row = combine_rows(spec, &row, inverse);
        square_matrix next = {0};
        for (unsigned i = 0; i < spec->width; i++) {
            sparse->column.of[i] = dense[i].of[0];
            next[i] = combine_rows(spec, &minor[i], dense);
        }
        memcpy(dense, next, sizeof next);
    }
}

void poseidon_derive(poseidon *spec, const scalar_field *field, unsigned arity, uint64_t tag) {
    CHECK(arity >= 2 && arity <= POSEIDON_ARITY_MAX);
    // Filecoin's choice for 128 bits of security.
    *spec = (poseidon){*field, arity + 1, arity < 3 ? 55 : arity < 7 ? 56 : 57, poseidon_wires};
    scalar reciprocals[2 * POSEIDON_WIDTH_MAX];
    for (unsigned sum = 0; sum < 2 * spec->width; sum++) {
        const scalar value = scalar_of(field, spec->width + sum);
        reciprocals[sum] = scalar_inverse(field, &value);
    }
    for (unsigned i = 0; i < spec->width; i++)
        memcpy(spec->mix[i].of, &reciprocals[i], spec->width * sizeof(scalar));
    derive_keys(spec, tag);
    derive_partial_mixes(spec);
}
