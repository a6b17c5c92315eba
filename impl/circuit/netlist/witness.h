// A netlist's variables, with a bit for each that is one, and from them its a, b and c.
#pragma once

#include "circuit/netlist/parts.h"

// A wire's `place` points into these. Scalars are in Montgomery form.
typedef struct {
    uint64_t *bits;
    scalar *scalars;
} packed_witness;

size_t packed_witness_bytes(const netlist *shape);

// `room` has that many bytes, and is aligned for a scalar.
packed_witness packed_witness_compute(void *room, const netlist *shape, const scalar *values,
                                      size_t threads);

static inline bool packed_bit(const packed_witness *witness, net_wire of) {
    return witness->bits[of.place / 128] >> of.place / 2 % 64 & 1;
}

static inline scalar packed_scalar(const packed_witness *witness, const scalar_field *field,
                                   net_wire of) {
    return !wire_is_bit(of)          ? witness->scalars[of.place / 2]
           : packed_bit(witness, of) ? field->one
                                     : (scalar){{0}};
}

// Every variable, as a plain value.
void packed_witness_expand(scalar *plain, const netlist *shape, const packed_witness *witness,
                           size_t threads);

// Scratch space for one thread, to evaluate steps with.
size_t step_scratch_bytes(const netlist *shape);

// Writes the variables that the step adds, and its rows' values.
void step_evaluate(const netlist *shape, const netlist_step *step, const packed_witness *witness,
                   void *scratch, scalar *variables, scalar *const sides[SIDES]);

// Computes all of `work->out`, which has room for it. Sets work->failed if there is no memory.
// Unless `hash` is NULL, its wires are the bits of the output's hash.
void netlist_synthesize(builder *work, const netlist *shape, const scalar *values, size_t threads,
                        const net_wire *hash);
