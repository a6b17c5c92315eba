#include <string.h>

#include "circuit/poseidon/poseidon.h"
#include "field/scalar_math.h"

typedef scalar element;
typedef scalar *wire_list;
#define add scalar_add
#define multiply scalar_mul
#define dot scalar_dot

static element constant(const scalar_field *field, const scalar *value) {
    (void)field;
    return *value;
}

static void emit(const scalar_field *field, wire_list *wires, const element *value) {
    (void)field;
    *(*wires)++ = *value;
}

#include "circuit/poseidon/rounds.tmpl.h"

size_t poseidon_wires(const poseidon *spec, scalar *wires, const scalar *values) {
    scalar state[POSEIDON_WIDTH_MAX], *next = wires;
    memcpy(state + 1, values, (spec->width - 1) * sizeof *values);
    permute(spec, &next, state);
    return (size_t)(next - wires);
}

scalar poseidon_hash(const poseidon *spec, const scalar *values) {
    scalar wires[POSEIDON_WIRES_MAX];
    return wires[poseidon_wires(spec, wires, values) - 1];
}
