// A container, as container.h describes one, that builds nothing: the compiler removes every list
// from the gadgets, and what is left computes the witness.
#pragma once

#include "lc/container.h"
#include "lc/hinted.h"

#define LC_BY_VALUE 0
#define LC_TEMPORARIES 0
#define LC_HINTED 1

typedef char lc, coefficient, backend;

static inline int ignore(const builder *work, ...) {
    (void)work;
    return 0;
}

#define coefficient_one (coefficient) ignore
#define coefficient_of (coefficient) ignore
#define coefficient_double ignore
#define coefficient_negate ignore
#define lc_init ignore
#define lc_drop ignore
#define lc_clone ignore
#define lc_add_term ignore
#define lc_add ignore
#define lc_add_scaled ignore
#define enforce ignore
#define backend_open ignore
#define backend_close ignore
