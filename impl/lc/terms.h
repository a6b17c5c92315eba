// The reference's terms and its evaluator: full-width coefficients, and a shortcut only for +1.
#pragma once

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

// Appends the row's three values and marks the densities.
void terms_enforce(builder *work, const lc_view sides[SIDES]);
