// Terms in eight bytes, and their evaluator, for `arena` and `compiled`. Nearly every coefficient
// of a real circuit is a small number times a power of two, and most witness values are bits. Both
// are tested at run time; anything else takes the general path.
#pragma once

#include "field/scalar_math.h"
#include "lc/builder.h"

// A narrow code is mantissa << 9 | shift << 1, for mantissa * 2^shift. A wide one has bit 0 set:
// its scalar is either in the four cells that follow, or at index code >> 1 of a table.
typedef struct {
    variable which;
    int32_t code;
} cell;

enum {
    CODE_WIDE = 1,
    SHIFT_STEP = 2,
    SHIFT_MAX = 255,
    CODE_ONE = 512,
    CODE_LOW_BITS = CODE_ONE - 1,
    MANTISSA_MAX = 1 << 21,
    PAYLOAD_CELLS = sizeof(scalar) / sizeof(cell),
    SMALL_SUM_MAX = 16,
};

static inline int32_t code_mantissa(int32_t code) {
    return code >> 9;
}

static inline unsigned code_shift(int32_t code) {
    return (unsigned)code >> 1 & SHIFT_MAX;
}

// Constants of the field, in Montgomery form.
typedef struct {
    scalar small[2 * SMALL_SUM_MAX + 1]; // from -SMALL_SUM_MAX up
    scalar powers[SHIFT_MAX + 1];        // of two
} cell_constants;

void cell_constants_init(cell_constants *constants, const scalar_field *field);
// number * 2^shift
scalar shifted_value(const scalar_field *field, const cell_constants *constants, int128 number,
                     unsigned shift);

static inline scalar narrow_code_value(const scalar_field *field, const cell_constants *constants,
                                       int32_t code) {
    return shifted_value(field, constants, code_mantissa(code), code_shift(code));
}

// `table` is NULL if wide scalars follow their cells.
void cells_evaluate_slowly(const builder *work, const cell_constants *constants, scalar *sum,
                           const cell *cells, const cell *end, const scalar *table);

// Gives false, at little cost, unless the sum is a small one of small coefficients and bits.
static ALWAYS_INLINE bool cells_evaluate_small(const variable_hint *hints,
                                               const cell_constants *constants, scalar *sum,
                                               const cell *cells, const cell *end) {
    int64_t total = (int64_t)SMALL_SUM_MAX * CODE_ONE;
    int32_t values = 0;
    for (; cells < end; cells++) {
        int32_t code = cells->code, value = hints[cells->which].value;
        if (UNLIKELY(code & CODE_LOW_BITS))
            return false;
        values |= value;
        total += (int64_t)code * value;
    }
    if (UNLIKELY(values & VALUE_WIDE || (uint64_t)total > (uint64_t)2 * SMALL_SUM_MAX * CODE_ONE))
        return false;
    *sum = constants->small[(uint64_t)total / CODE_ONE];
    return true;
}
