// Small constraint systems that hold, with values from the field's edges. Wires may be unused, and
// lists empty, long, or with a wire in them twice.
#pragma once

#include "circuit/circuit.h"
#include "ref/field.h"

typedef struct {
    size_t rows, variables, inputs; // the constant counts among both
    uint32_t bit_percent;           // of the witness that is 0 or 1
    size_t long_list;               // the terms in the last row's A, or 0
} circuit_size;

// Of kind CIRCUIT_ROWS, with its witness. `arithmetic` is the same field, for the code under test.
circuit ref_random_circuit(const ref_field *field, const scalar_field *arithmetic,
                           const circuit_size *size, rng *generator);
void ref_random_circuit_free(circuit *system);
