// A proving key from a .zkey file, loaded once to make any number of checked proofs. It has no
// global state, and once it is loaded any thread may use it.
#pragma once

#include "groth16/key.h"
#include "prover/device.h"

typedef struct loaded_key loaded_key;

// Reads only its header, so that a witness can be refused before the rest is loaded. `path` must
// outlive the key. Whatever it gives, `loaded_key_close` must follow.
status loaded_key_open(loaded_key **opened, const char *path, reason *why);
status loaded_key_load(loaded_key *key, const proving_device *device, reason *why);
// NULL is ignored.
void loaded_key_close(loaded_key *key);

// From a .wtns file, as plain values for the caller to free.
status loaded_key_read_witness(const loaded_key *key, scalar **witness, const char *path,
                               reason *why);

// The proof has been verified. Gives STATUS_INVALID if the witness, which `name` stands for in the
// message, does not satisfy the circuit. Proofs under one key take turns at the device's cards.
status loaded_key_prove(loaded_key *key, proof *made, const scalar *witness, const char *name,
                        reason *why);

const verifying_key *loaded_key_verifier(const loaded_key *key);
