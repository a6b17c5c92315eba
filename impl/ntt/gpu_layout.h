// Where a GPU's quotient keeps what. Plain arithmetic, so that a proof can be planned without one.
#pragma once

#include "ntt/ntt.h"

BEGIN_C

// So that a long row does not hold up its thread, each run of this many terms that lies within one
// row is summed beforehand by a thread of its own.
enum { RUN_TERMS = 32 };

// A table of twiddles is followed by its first few in a form that takes two scalars.
enum { TWIDDLES_A_FACTOR = 256 };

static inline size_t twiddle_room(size_t count) {
    return count + count / TWIDDLES_A_FACTOR * 2;
}

// All but c, which takes the front vector.
typedef struct {
    scalar *a, *b;
    scalar *twiddles, *inverse_twiddles; // n / 2 of each; one array if the scratch is borrowed
    size_t chunk;                        // the most rows, and terms, that are evaluated at once
    scalar *run_sums;
    matrix slots[2]; // for streamed rows: one is uploaded while the other is read
} quotient_arrays;

// `rows` may have none.
quotient_arrays quotient_lay_out(memory_block *scratch, unsigned log_n, const matrices_size *rows,
                                 bool streams_rows, bool borrowed);

END_C
