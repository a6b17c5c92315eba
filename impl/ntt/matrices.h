// A constraint system's matrices as a prover reads them: eight bytes a term, since a circuit has
// few distinct coefficients.
#pragma once

#include "base/memory.h"
#include "lc/builder.h"

BEGIN_C

typedef struct {
    variable wire;
    uint32_t coefficient; // its place among the distinct ones
} matrix_term;

// Row i has the terms [starts[i], starts[i + 1]). They may come in any order, and repeat.
typedef struct {
    uint32_t *starts;
    matrix_term *terms;
} matrix;

typedef struct {
    size_t rows, terms[SIDES], coefficients;
} matrices_size;

// Zeroed, it has no rows. If C has no terms, it has no arrays either.
typedef struct {
    matrices_size size;
    matrix of[SIDES];
    scalar *coefficients; // in Montgomery form
    memory_block memory;
} matrices;

// Takes the starts and terms for `rows->size`.
void matrices_lay_out(matrices *rows, memory_block *memory);
// With the coefficients.
size_t matrices_bytes(const matrices_size *size);

// Gives zeroed starts and terms. The coefficients come later, from a pool.
status matrices_open(matrices *rows, const matrices_size *size, reason *why);
void matrices_close(matrices *rows);

// Gives each distinct scalar a place. Zeroed, it is empty.
typedef struct {
    scalar *values;
    uint32_t *slots; // a hash table of places plus one, twice as long as `values`
    size_t count, capacity;
    bool failed; // for lack of memory; the places that it gave since then mean nothing
} coefficient_pool;

uint32_t pool_place(coefficient_pool *pool, const scalar *value);
// Ends the pool, and unless it has failed, gives its values to `rows`.
status pool_hand_over(coefficient_pool *pool, matrices *rows, reason *why);

END_C
