// One shape's circuit and key on one device, opened once to prove any number of partitions. It has
// no global state, and once it is open any thread may use it.
#pragma once

#include "filecoin/vanilla/vanilla.h"
#include "groth16/bellman/proof.h"
#include "prover/device.h"

typedef struct filecoin_prover filecoin_prover;

// Maps the shape's .params from the folder, and makes sure of the memory for filecoin_prove_all.
// Whatever it gives, filecoin_prover_close must follow.
status filecoin_prover_open(filecoin_prover **opened, const filecoin_shape *shape,
                            const char *folder, const proving_device *device, reason *why);
// NULL is ignored.
void filecoin_prover_close(filecoin_prover *work);
const verifying_key *filecoin_prover_key(const filecoin_prover *work);
// How many calls of filecoin_prove keep the device busy. Opening made sure of their memory.
size_t filecoin_prover_width(const filecoin_prover *work);

// Writes BELLMAN_PROOF_BYTES that have been verified. The input is of the prover's shape and has
// passed vanilla_check, so a proof that fails is blamed on the key. Calls synthesise side by side,
// each in memory of its own, and take turns at the device's cards. Adds nanoseconds to `phases`.
status filecoin_prove(filecoin_prover *work, uint8_t *bytes, const vanilla *input, size_t partition,
                      readings *phases, reason *why);
// The same from what vanilla_values wrote, which it spoils.
status filecoin_prove_values(filecoin_prover *work, uint8_t *bytes, scalar *values,
                             size_t partition, readings *phases, reason *why);

typedef void proving_progress(size_t done, size_t partitions);

// The same for every partition, one after another in `bytes`. On a GPU they overlap.
status filecoin_prove_all(filecoin_prover *work, uint8_t *bytes, const vanilla *input,
                          proving_progress *progress, readings *phases, reason *why);
