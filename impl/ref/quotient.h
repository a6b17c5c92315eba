// Judges a quotient at any size, over every output. Where the rows hold, a b - c has degree below
// 2n and vanishes on the even powers of the shift, so its values h on the odd ones determine it.
// So do the coefficients of its quotient by x^n - 1. The two are compared at a random point.
#pragma once

#include "ntt/ntt.h"
#include "ref/series.h"

typedef struct {
    unsigned log_n;
    scalar z, value;
    quotient_form form;
} ref_quotient_claim;

// The plain value at z of one side's polynomial.
void ref_side_at(const ref_field *field, mpz_ptr value, const row_values *values, row_side side,
                 quotient_form form, unsigned log_n, mpz_srcptr z);

// Writes c = a b, in Montgomery form.
void ref_complete_rows(const ref_field *field, scalar *c, const scalar *a, const scalar *b,
                       size_t count);

// Of QUOTIENT_VALUES.
ref_quotient_claim ref_quotient_expect(const ref_field *field, const row_values *values,
                                       unsigned log_n, uint64_t seed);

status ref_quotient_check(const ref_field *field, const ref_quotient_claim *claim, const scalar *h,
                          reason *why);

// Runs a plan, with room for its result in `h`.
status ref_quotient_check_plan(const ref_field *field, const quotient_table *table, void *plan,
                               scalar *h, const row_values *values, quotient_form form,
                               unsigned log_n, uint64_t seed, reason *why);

// Runs a table in both forms at every size up to 2^log_max, on values from the field's edges that
// fill only a part of the domain.
status ref_quotient_check_edges(const ref_field *field, const quotient_table *table,
                                unsigned log_max, uint64_t seed, reason *why);
