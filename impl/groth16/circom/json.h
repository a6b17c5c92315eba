// snarkjs's JSON files: proof.json, public.json and verification_key.json.
#pragma once

#include "groth16/circom/sections.h"
#include "groth16/key.h"

// The readers take a file's bytes and its name, for messages. They ignore a byte-order mark,
// trailing NULs and unknown fields. A number is a decimal or 0x string, or a small JSON integer.
// What is malformed gives STATUS_BAD_INPUT. A number that is out of range gives STATUS_INVALID,
// except in a key.

// `curves` are by curve_id. Free the key's `bases`. Its points are not tested.
status json_read_key(verifying_key *key, const char *name, cursor file,
                     const cpu_curve *const *curves, reason *why);
status json_read_proof(proof *read, const char *name, cursor file, const cpu_curve *curve,
                       reason *why);
// Gives plain values, for the caller to free.
status json_read_publics(scalar **values, size_t *count, const char *name, cursor file,
                         const cpu_curve *curve, reason *why);

// Each gives text for the caller to free, or NULL if there is no memory.
char *json_write_key(const verifying_key *key);
char *json_write_proof(const proof *made, const cpu_curve *curve);
char *json_write_publics(const scalar *values, size_t count);
