// Makes a .zkey file from a known trapdoor.
#pragma once

#include "groth16/circom/zkey.h"
#include "groth16/keygen/trapdoor.h"

// `given` is of kind CIRCUIT_ROWS, and needs no witness. The caller frees the file.
status setup_file(cursor *file, const cpu_curve *curve, const char *name, const circuit *given,
                  const trapdoor *secret, reason *why);
