// Writes circom's files from their description, with none of the readers' code.
#pragma once

#include "circuit/circuit.h"
#include "ref/field.h"

typedef struct {
    uint8_t bytes[1 << 15];
    size_t size;
} circom_file;

// Places in either file. Section 1 comes first, and begins with the field.
enum { AT_VERSION = 4, AT_SECTIONS = 8, AT_FIRST_ID = 12, AT_FIELD_BYTES = 24, AT_PRIME = 28 };
enum { AT_WIRES = AT_PRIME + sizeof(scalar), AT_VALUES = AT_WIRES + 16 };
// And in an .r1cs.
enum { AT_OUTPUTS = AT_WIRES + 4, AT_ROWS = AT_WIRES + 24, AT_LISTS = AT_ROWS + 16 };

// `system` is of kind CIRCUIT_ROWS.
void write_r1cs(circom_file *file, const ref_field *field, const circuit *system);
void write_wtns(circom_file *file, const ref_field *field, const circuit *system);
void add_section(circom_file *file, uint32_t id, const void *body, size_t size);
