// A circuit as a key is made for it. After its own rows each input has one, with that wire alone in
// A, so that the inputs' polynomials are independent.
#pragma once

#include "circuit/circuit.h"
#include "groth16/key.h"

// Close its rows.
typedef struct {
    const cpu_curve *curve;
    size_t variables, inputs;
    matrices rows;
} constraint_system;

static inline unsigned domain_log(size_t rows) {
    return bit_length(rows - 1);
}

// `given` is of kind CIRCUIT_ROWS, and needs no witness.
status system_of_rows(constraint_system *system, const cpu_curve *curve, const circuit *given,
                      reason *why);

// Copies each step's rows, on all cores.
status system_of_netlist(constraint_system *system, const cpu_curve *curve, const netlist *shape,
                         reason *why);
// The size of its key, without the system. Its `rows` have C too.
status system_size_of_netlist(key_size *size, const cpu_curve *curve, const netlist *shape,
                              reason *why);

// For those who make a system: fills the last `inputs` rows, whose room its size includes.
void system_write_input_rows(const constraint_system *system, uint32_t place_of_one);
