// circom's constraint systems (.r1cs) and witnesses (.wtns).
#pragma once

#include "circuit/circuit.h"
#include "groth16/circom/sections.h"

typedef struct {
    circuit loaded; // of kind CIRCUIT_ROWS
    size_t field;   // its place among the known ones
} circom_circuit;

// Reads both files from memory; the names are for messages. No count is trusted before it has been
// compared with the file's size. Whether the rows hold is not checked.
status circom_read(circom_circuit *read, const char *r1cs_name, cursor r1cs, const char *wtns_name,
                   cursor wtns, const known_fields *known, reason *why);
// The same without a witness.
status circom_read_r1cs(circom_circuit *read, const char *name, cursor file,
                        const known_fields *known, reason *why);
void circom_free(circom_circuit *read);

// What a witness must match.
typedef struct {
    const char *name; // of the key or constraint system
    size_t field, wires;
} witness_owner;

// Gives the plain values, for the caller to free.
status circom_read_wtns(scalar **values, const char *name, cursor file, const witness_owner *owner,
                        const known_fields *known, reason *why);
