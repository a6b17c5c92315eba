// Judges a netlist's witness a step at a time, so a circuit of any size needs little memory.
#pragma once

#include "circuit/netlist/witness.h"
#include "ref/field.h"
#include "ref/lc/fingerprint.h"

// All but the matrices, on all cores. Gives STATUS_INVALID, and names it, if a row does not hold.
status ref_netlist_survey(fingerprint *found, const ref_field *field, const netlist *shape,
                          const packed_witness *witness, reason *why);

// Of every byte, for telling whether it is the witness that was surveyed.
uint64_t ref_packed_digest(const netlist *shape, const packed_witness *witness);

// Fills `matrices`, on all cores.
status ref_netlist_matrices(fingerprint *found, const netlist *shape, reason *why);

// Picks one step for each distinct block, and holds its variables and rows to the model's.
status ref_netlist_sample(const netlist *shape, const scalar *values, const packed_witness *witness,
                          uint64_t seed, reason *why);
