// circom's constraint systems (.r1cs) and witnesses (.wtns).
#pragma once

#include "circuit/circuit.h"
#include "groth16/sections.h"

// The scalar fields that may be met, and their curves' names.
typedef struct {
    size_t count;
    const scalar_field *fields[2];
    const char *names[2];
} known_fields;

typedef struct {
    circuit loaded; // of kind CIRCUIT_ROWS
    size_t field;   // its place among the known ones
} circom_circuit;

// Reads both files from memory; the names are for messages. No count is trusted before it has been
// compared with the file's size. Whether the rows hold is not checked.
status circom_read(circom_circuit *read, const char *r1cs_name, cursor r1cs, const char *wtns_name,
                   cursor wtns, const known_fields *known, reason *why);
void circom_free(circom_circuit *read);
