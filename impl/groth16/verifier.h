// Checks proofs and keys.
#pragma once

#include "groth16/key.h"

// Gives STATUS_INVALID unless the proof's points are in their groups and it holds for these plain,
// reduced public values. The key is trusted.
status proof_verify(const verifying_key *key, const proof *given, const scalar *publics,
                    size_t count, reason *why);

// Gives STATUS_BAD_INPUT unless every point is in its group. `name` is for the message.
status verifying_key_check(const verifying_key *key, const char *name, reason *why);
// The same, and that the prover's points are on the curve.
status proving_key_check(const proving_key *key, const char *name, reason *why);
