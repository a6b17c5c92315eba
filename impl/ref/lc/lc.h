// Judges linear-combination containers against a plain model in GMP.
#pragma once

#include "circuit/circuit.h"
#include "ref/field.h"

// The same gadgets over the model.
extern const lc_table ref_lc_model;

// Names the first place where `made` departs from `expected`.
status ref_synthesis_compare(const synthesis *made, const synthesis *expected, reason *why);

// Names the first row in which a b is not c.
status ref_rows_hold(const ref_field *field, const synthesis *made, reason *why);
// Its two halves. The first gives the number of rows before that one.
size_t ref_rows_that_hold(const ref_field *field, scalar *const sides[SIDES], size_t rows);
status ref_row_fails(reason *why, status outcome, size_t row, size_t rows);

// FNV-1a over a, b and c of each row in turn, each as 32 plain little-endian bytes.
uint64_t ref_synthesis_digest(const ref_field *field, const synthesis *made);

// The variables in [first, end) whose density bit is set.
size_t ref_density_count(const uint64_t *density, size_t first, size_t end);

// The message that the reference digests are for.
void ref_sha256_message(uint8_t *message, size_t bytes);

// Checks the rows, the hash against OpenSSL's, and for 1, 2 or 20 blocks of the reference message
// the sizes, densities and digest that bellpepper gives.
status ref_sha256_check(const ref_field *field, const circuit *wanted, const synthesis *made,
                        reason *why);
