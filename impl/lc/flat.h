// A circuit's rows, built once, as flat terms with interned coefficients.
#pragma once

#include "lc/cells.h"
#include "lc/terms.h"

// Zeroed, it holds no rows.
typedef struct {
    cell *cells;
    uint32_t *lengths; // of A, B and C, row by row
    scalar *table;     // the distinct coefficients
    int32_t *codes;    // for each of them
    uint32_t *slots;   // a hash table of their places, plus one
    size_t cell_count, length_count, table_count;
    size_t cell_capacity, length_capacity, table_capacity;
    cell_constants constants;
} flat_rows;

// Both set work->failed if there is no memory.
void flat_open(flat_rows *rows, builder *work);
void flat_record(flat_rows *rows, builder *work, const lc_view sides[SIDES]);
void flat_close(flat_rows *rows, const allocator *memory);

scalar flat_coefficient(const flat_rows *rows, const scalar_field *field, int32_t code);

// Writes a, b and c. `work` has hints, and the circuit's variables.
void flat_evaluate(const flat_rows *rows, builder *work);
