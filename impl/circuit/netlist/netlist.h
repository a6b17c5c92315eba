// A circuit's shape. The rows of each distinct use of a gadget are stored once, however often it
// is used. Nothing changes a netlist once it is made, so threads may share it.
#pragma once

#include "circuit/circuit.h"

typedef struct {
    size_t inputs;    // with the constant 1
    size_t variables; // with the inputs
    size_t rows, terms[SIDES];
    size_t values; // the inputs and the private values, from which all the rest follows
} netlist_size;

const netlist_size *netlist_size_of(const netlist *shape);
const scalar_field *netlist_field(const netlist *shape);

// For any container. `values` are in Montgomery form, and start with the constant 1.
circuit netlist_circuit(const netlist *shape, const scalar *values);

// Sets the bits that a synthesis has in `density`, for A or B. The bitmap starts zeroed.
void netlist_density(const netlist *shape, row_side side, uint64_t *density);

// A netlist's variables, with one bit for each that is a bit. A wire's `place` points into these.
// Scalars are in Montgomery form.
typedef struct {
    uint64_t *bits;
    scalar *scalars;
} packed_witness;

size_t packed_witness_bytes(const netlist *shape);

// `room` has that many bytes, and is aligned for a scalar. The scalars are at its start.
packed_witness packed_witness_compute(void *room, const netlist *shape, const scalar *values,
                                      size_t threads);

// Every variable, as a plain value.
void packed_witness_expand(scalar *plain, const netlist *shape, const packed_witness *witness,
                           size_t threads);

// NULL is ignored.
void netlist_close(netlist *shape);
