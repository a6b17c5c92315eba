// A proof on BLS12-381 as bellman writes it: A, B and C in Zcash's compressed encoding. That is a
// point's x as ec/encoding.h says, with flags that tell which y it has.
#pragma once

#include "groth16/key.h"

enum { BELLMAN_PROOF_BYTES = 192 };

void bellman_write_proof(uint8_t *bytes, const proof *made, const cpu_curve *curve);

// Gives STATUS_INVALID unless the bytes are the one encoding of three finite points of the curve.
// proof_verify tests their subgroups.
status bellman_read_proof(proof *read, const uint8_t *bytes, const cpu_curve *curve, reason *why);
