#include "circuit/poseidon/poseidon.h"
#include "field/scalar_math.h"

// Writes x^2, x^4 and x^5 + key, and leaves the last in x.
static scalar *s_box(const scalar_field *field, scalar *wires, scalar *x, const scalar *key) {
    scalar_mul(field, &wires[0], x, x);
    scalar_mul(field, &wires[1], &wires[0], &wires[0]);
    scalar_mul(field, x, x, &wires[1]);
    scalar_add(field, x, x, key);
    wires[2] = *x;
    return wires + 3;
}

static scalar *partial_rounds(const poseidon *spec, scalar *wires, poseidon_state *state) {
    const scalar_field *field = &spec->field;
    for (unsigned round = 0; round < spec->partial_rounds; round++) {
        const sparse_mix *mix = &spec->partial_mixes[round];
        *wires++ = state->of[0];
        wires = s_box(field, wires, &state->of[0], &spec->partial_keys[round]);
        const scalar first = scalar_dot(field, mix->row.of, state->of, spec->width);
        for (unsigned i = 1; i < spec->width; i++) {
            scalar product;
            scalar_mul(field, &product, &mix->column.of[i], &state->of[0]);
            scalar_add(field, &state->of[i], &state->of[i], &product);
        }
        state->of[0] = first;
    }
    return wires;
}

size_t poseidon_wires(const poseidon *spec, scalar *wires, const scalar *values) {
    const scalar_field *field = &spec->field;
    scalar *next = wires;
    poseidon_state state = {{spec->tag_output}};
    for (unsigned i = 1; i < spec->width; i++) {
        scalar_add(field, &state.of[i], &values[i - 1], &spec->first_keys.of[i]);
        next = s_box(field, next, &state.of[i], &spec->full_keys[0].of[i]);
    }
    for (unsigned round = 1; round < POSEIDON_FULL_ROUNDS; round++) {
        const poseidon_state before = state, *mix = poseidon_mix_after(spec, round - 1);
        for (unsigned i = 0; i < spec->width; i++)
            state.of[i] = scalar_dot(field, mix[i].of, before.of, spec->width);
        if (round == POSEIDON_FULL_ROUNDS / 2)
            next = partial_rounds(spec, next, &state);
        for (unsigned i = 0; i < spec->width; i++) {
            *next++ = state.of[i];
            next = s_box(field, next, &state.of[i], &spec->full_keys[round].of[i]);
        }
    }
    *next++ = scalar_dot(field, spec->mix[1].of, state.of, spec->width);
    return (size_t)(next - wires);
}

scalar poseidon_hash(const poseidon *spec, const scalar *values) {
    scalar wires[POSEIDON_WIRES_MAX];
    return wires[poseidon_wires(spec, wires, values) - 1];
}
