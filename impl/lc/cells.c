#include "lc/cells.h"

#include <string.h>

enum { COLUMN_BITS = 32, COLUMNS = (SHIFT_MAX + 1) / COLUMN_BITS };

void cell_constants_init(cell_constants *constants, const scalar_field *field) {
    scalar *zero = &constants->small[SMALL_SUM_MAX];
    *zero = (scalar){{0}};
    for (int i = 1; i <= SMALL_SUM_MAX; i++) {
        scalar_add(field, &zero[i], &zero[i - 1], &field->one);
        scalar_neg(field, &zero[-i], &zero[i]);
    }
    constants->powers[0] = field->one;
    for (int i = 1; i <= SHIFT_MAX; i++)
        scalar_add(field, &constants->powers[i], &constants->powers[i - 1],
                   &constants->powers[i - 1]);
}

scalar shifted_value(const scalar_field *field, const cell_constants *constants, int128 number,
                     unsigned shift) {
    uint128 magnitude = (uint128)(number < 0 ? -number : number);
    scalar value = constants->powers[shift];
    if (magnitude != 1) {
        scalar factor = {{(uint64_t)magnitude, (uint64_t)(magnitude >> 64)}};
        if (magnitude <= SMALL_SUM_MAX)
            factor = constants->small[SMALL_SUM_MAX + magnitude];
        else
            scalar_from_plain(field, &factor, &factor);
        if (shift == 0)
            value = factor;
        else
            scalar_mul(field, &value, &value, &factor);
    }
    if (number < 0)
        scalar_neg(field, &value, &value);
    return value;
}

static void add_wide_term(const builder *work, scalar *sum, variable which, scalar factor) {
    uint8_t value = work->hints[which].value;
    if (value == VALUE_WIDE)
        scalar_mul(&work->field, &factor, &factor, &work->out.assignment[which]);
    else // a bit is a coin toss, so it is masked in and not branched on
        for (int i = 0; i < SCALAR_LIMBS; i++)
            factor.limbs[i] &= 0 - (uint64_t)value;
    scalar_add(&work->field, sum, sum, &factor);
}

void cells_evaluate_slowly(const builder *work, const cell_constants *constants, scalar *sum,
                           const cell *cells, const cell *end, const scalar *table) {
    // Narrow terms over bits are summed as integers, and enter the field once a column.
    int128 columns[COLUMNS] = {0};
    scalar total = {{0}}, factor;
    for (; cells < end; cells++) {
        variable which = cells->which;
        int32_t code = cells->code;
        int64_t value = work->hints[which].value;
        if (!(code & CODE_WIDE) && value != VALUE_WIDE) {
            unsigned shift = code_shift(code);
            columns[shift / COLUMN_BITS] +=
                (int64_t)((uint64_t)(code_mantissa(code) * value) << shift % COLUMN_BITS);
        } else if (code == CODE_ONE) {
            scalar_add(&work->field, &total, &total, &work->out.assignment[which]);
        } else if (code == -CODE_ONE) {
            scalar_sub(&work->field, &total, &total, &work->out.assignment[which]);
        } else if (!(code & CODE_WIDE)) {
            add_wide_term(work, &total, which, narrow_code_value(&work->field, constants, code));
        } else {
            memcpy(&factor, table ? (const void *)&table[code >> 1] : cells + 1, sizeof factor);
            cells += table ? 0 : PAYLOAD_CELLS;
            add_wide_term(work, &total, which, factor);
        }
    }
    for (unsigned column = 0; column < COLUMNS; column++) {
        if (columns[column] == 0)
            continue;
        factor = shifted_value(&work->field, constants, columns[column], column * COLUMN_BITS);
        scalar_add(&work->field, &total, &total, &factor);
    }
    *sum = total;
}
