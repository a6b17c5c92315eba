// Stands in for synthesis and proving, so that the pipeline's threads can be run thousands of times
// a second. A circuit is known by its `variables`, which end up as the first limb of each of its
// sums. It is a fault if a prover is shared, or a synthesis is used after it was freed or replaced.
#pragma once

#include "circuit/circuit.h"
#include "groth16/prover.h"

extern const lc_table mock_container;
extern const stage_tables mock_stages;

// From here on that circuit cannot be synthesised, or else cannot be summed. 0 is no circuit.
void mock_prover_fail(size_t circuit_name, bool in_synthesis);
// Of provers, syntheses and pins.
size_t mock_prover_open_count(void);

// A stretch during which the caller has the prover to itself.
void mock_prover_use(prover *work);
