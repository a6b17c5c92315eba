// Defines FIELD_pass, for ntt_kernels. Define LANES, and FIELD as a type of that many lanes.
// Each lane takes a column, which stays in the first-level cache for all its stages.

#include "base/numbers.h"
#include "ntt/pass.h"

#define FE(verb) JOIN(FIELD, verb)

// `twiddle` is NULL for one.
static ALWAYS_INLINE void FE(butterflies)(FIELD *low, size_t half, const FIELD *twiddle,
                                          unsigned level, bool transposed) {
    for (FIELD *high = low + half, *end = high; low < end; low++, high++) {
        if (twiddle && !transposed)
            FE(turn)(high, twiddle);
        FE(butterfly)(low, high, level);
        if (twiddle && transposed)
            FE(turn)(high, twiddle);
    }
}

// `blocks` are the lanes' at the topmost stage, and ascend.
static void FE(column_stages)(const ntt_pass *pass, FIELD *column, const size_t *blocks) {
    for (unsigned turn = 0; turn < pass->stages; turn++) {
        unsigned depth = pass->transposed ? pass->stages - 1 - turn : turn;
        size_t half = (size_t)1 << (pass->stages - 1 - depth);
        for (size_t row = 0; turn == LEVELS && row < (size_t)1 << pass->stages; row++)
            FE(lower_level)(&column[row]);
        const char *twiddles[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            twiddles[lane] = (const char *)(pass->twiddles + (blocks[lane] << depth));
        for (size_t k = 0; k < (size_t)1 << depth; k++) {
            FIELD twiddle;
            FE(load)(&twiddle, twiddles, k * sizeof(scalar));
            FE(as_twiddle)(&twiddle);
            FE(butterflies)
            (column + 2 * half * k, half, k > 0 || blocks[LANES - 1] > 0 ? &twiddle : NULL,
             turn % LEVELS, pass->transposed);
        }
    }
}

static void FE(pass)(const ntt_pass *pass, size_t first_column, size_t end_column) {
    size_t rows = (size_t)1 << pass->stages, stride = sizeof(scalar) << pass->low_bit;
    for (; first_column < end_column; first_column += LANES) {
        FIELD column[1 << PASS_STAGES_MAX];
        char *tops[LANES];
        size_t blocks[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t at = min_size(first_column + lane, end_column - 1), above = at >> pass->low_bit;
            tops[lane] = (char *)(pass->values + at) + above * (rows - 1) * stride;
            blocks[lane] = pass->first_block + above;
        }
        for (size_t row = 0; row < rows; row++)
            FE(load)(&column[row], (const char *const *)tops, row * stride);
        FE(column_stages)(pass, column, blocks);
        for (size_t row = 0; row < rows; row++) {
            FE(reduce)(&column[row]);
            FE(store)(tops, row * stride, &column[row]);
        }
    }
}

#undef FE
#undef FIELD
