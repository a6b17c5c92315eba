// The reference's terms and its evaluator: full-width coefficients, and a shortcut only for +1.
#pragma once

#include "field/scalar_math.h"
#include "lc/builder.h"

typedef struct {
    uint64_t index; // among the inputs, or among the auxiliary variables
    scalar coefficient;
} term;

typedef enum { PART_INPUTS, PART_AUX, PARTS } lc_part;

// Each part ascends strictly. Zero coefficients stay.
typedef struct {
    const term *terms[PARTS];
    size_t counts[PARTS];
} lc_view;

// Adds one variable's whole term to a side's value, and marks its density.
static ALWAYS_INLINE void term_evaluate(builder *work, scalar *sum, row_side side, size_t which,
                                        bool is_aux, const scalar *amount) {
    if (side != SIDE_C && scalar_is_zero(amount))
        return;
    scalar value = work->out.assignment[which];
    if (side == SIDE_B || (side == SIDE_A && is_aux))
        density_set(work->out.density[side], which);
    if (!scalar_equal(amount, &work->field.one))
        scalar_mul(&work->field, &value, &value, amount);
    scalar_add(&work->field, sum, sum, &value);
}

// Appends the row's three values and marks the densities.
void terms_enforce(builder *work, const lc_view sides[SIDES]);
