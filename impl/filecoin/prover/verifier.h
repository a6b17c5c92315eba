// Verifies Filecoin's proofs under a .vk. Once it is open, any thread may use a verifier.
#pragma once

#include "filecoin/vanilla/vanilla.h"
#include "groth16/bellman/proof.h"

typedef struct filecoin_verifier filecoin_verifier;

// Tests every point of the key. Whatever it gives, filecoin_verifier_close must follow.
status filecoin_verifier_open(filecoin_verifier **opened, const filecoin_shape *shape,
                              const char *folder, reason *why);
// NULL is ignored.
void filecoin_verifier_close(filecoin_verifier *verifier);
const verifying_key *filecoin_verifier_key(const filecoin_verifier *verifier);

// Gives STATUS_INVALID unless the bytes are a valid proof of each partition in turn. Only the
// input's public part counts.
status filecoin_verify(const filecoin_verifier *verifier, const vanilla *input,
                       const uint8_t *proofs, size_t bytes, reason *why);

// One partition's BELLMAN_PROOF_BYTES, for values as vanilla_values gives them. Its inputs are
// left plain.
status partition_verify(const verifying_key *key, const uint8_t *bytes, scalar *values,
                        reason *why);
