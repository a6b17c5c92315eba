// Makes a key from a known trapdoor. Whoever knows it can forge proofs, so such a key is for
// benchmarks and tests only.
#pragma once

#include "circuit/circuit.h"
#include "groth16/zkey.h"

// In Montgomery form.
typedef struct {
    scalar tau, alpha, beta, gamma, delta;
} trapdoor;

trapdoor trapdoor_of(const scalar_field *field, uint64_t seed);

// `system` is of kind CIRCUIT_ROWS, and needs no witness.
key_shape setup_shape(const cpu_curve *curve, const circuit *system);
size_t setup_file_bytes(const key_shape *shape);

// Writes a .zkey file of setup_file_bytes. The shape must be valid.
status setup_write(void *file, const key_shape *shape, const circuit *system,
                   const trapdoor *secret, reason *why);

// The same, as a file of its own for the caller to free.
status setup_file(cursor *file, const cpu_curve *curve, const char *name, const circuit *system,
                  const trapdoor *secret, reason *why);
