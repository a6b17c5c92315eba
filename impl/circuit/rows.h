// A constraint system as flat lists of terms.
#pragma once

#include "base/status.h"
#include "lc/builder.h"

// Given rows, such as circom's. Terms may come in any order, and repeat.
typedef struct {
    size_t rows;
    const uint64_t *starts; // of each row's A, B and C among the terms, and then the end
    const variable *variables;
    const scalar *coefficients;
} given_rows;

// The arrays of a given_rows, while they are being filled.
typedef struct {
    uint64_t *starts;
    variable *variables;
    scalar *coefficients;
} rows_draft;

size_t rows_bytes(size_t rows, size_t terms);
// The arrays are zeroed.
status rows_open(given_rows *opened, rows_draft *draft, size_t rows, size_t terms, reason *why);
// Zeroed rows are ignored.
void rows_free(given_rows *rows);
