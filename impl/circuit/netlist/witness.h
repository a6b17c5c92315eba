// Reads a packed witness, and evaluates a, b and c from it.
#pragma once

#include "circuit/netlist/parts.h"

static inline bool packed_bit(const packed_witness *witness, net_wire of) {
    return witness->bits[of.place / 128] >> of.place / 2 % 64 & 1;
}

static inline scalar packed_scalar(const packed_witness *witness, const scalar_field *field,
                                   net_wire of) {
    return !wire_is_bit(of)          ? witness->scalars[of.place / 2]
           : packed_bit(witness, of) ? field->one
                                     : (scalar){{0}};
}

// Scratch space for one thread, to evaluate steps with.
size_t step_scratch_bytes(const netlist *shape);

// Writes the variables that the step adds, and its rows' values.
void step_evaluate(const netlist *shape, const netlist_step *step, const packed_witness *witness,
                   void *scratch, scalar *variables, scalar *const sides[SIDES]);

// Computes all of `work->out`, which has room for it. Sets work->failed if there is no memory.
// Unless `hash` is NULL, its wires are the bits of the output's hash.
void netlist_synthesize(builder *work, const netlist *shape, const scalar *values, size_t threads,
                        const net_wire *hash);
