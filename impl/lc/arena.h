// The `arena` container, as container.h describes one. A list is a run of cells that is only ever
// appended to: a sum does not care about order or repeats, so nothing is searched or shifted. Only
// the densities need a variable's terms merged, and only until its bit is set.
#pragma once

#include <string.h>

#include "lc/cells.h"
#include "lc/container.h"
#include "lc/hinted.h"
#include "lc/recycler.h"

#define LC_BY_VALUE 0
#define LC_TEMPORARIES 0
#define LC_HINTED 1

enum { LOCAL_CELLS = 8 };

typedef struct {
    int32_t code;
    scalar wide; // set only for CODE_WIDE
} coefficient;

// The cells are [start, end), at first in `local`, so the struct must not be moved. Once
// they have spilled, [end, limit) is poisoned.
typedef struct {
    cell *start, *end, *limit;
    cell local[LOCAL_CELLS];
} lc;

// One variable's terms so far.
typedef struct {
    variable which;
    int64_t small; // in codes
    scalar wide;
} merged_term;

typedef struct {
    recycler buffers;
    cell_constants constants;
    merged_term *merged;
    size_t merged_capacity;
} backend;

void arena_open(builder *work, backend *state);
void arena_close(builder *work);

// Makes room for `cells` more, perhaps by merging. Not for a list that is being read.
bool arena_grow(builder *work, lc *sum, size_t cells);
void arena_widen(const builder *work, coefficient *value);
void arena_add_scaled(builder *work, lc *sum, const lc *other, const coefficient *factor);
void arena_enforce(builder *work, const lc *a, const lc *b, const lc *c);

#define backend_open arena_open
#define backend_close arena_close
#define lc_add_scaled arena_add_scaled
#define enforce arena_enforce

static inline coefficient coefficient_one(const builder *work) {
    (void)work;
    coefficient one;
    one.code = CODE_ONE;
    return one;
}

static inline coefficient coefficient_of(const builder *work, const scalar *value) {
    const scalar *small = &((const backend *)work->backend)->constants.small[SMALL_SUM_MAX];
    int32_t code = scalar_equal(value, &small[1])    ? CODE_ONE
                   : scalar_equal(value, &small[-1]) ? -CODE_ONE
                                                     : CODE_WIDE;
    return (coefficient){code, *value};
}

static inline void coefficient_double(const builder *work, coefficient *value) {
    if (LIKELY(!(value->code & CODE_WIDE) && code_shift(value->code) < SHIFT_MAX)) {
        value->code += SHIFT_STEP;
        return;
    }
    arena_widen(work, value);
    scalar_add(&work->field, &value->wide, &value->wide, &value->wide);
}

static inline void coefficient_negate(const builder *work, coefficient *value) {
    if (UNLIKELY(value->code & CODE_WIDE))
        scalar_neg(&work->field, &value->wide, &value->wide);
    else
        value->code -= 2 * (value->code & ~CODE_LOW_BITS);
}

static inline void lc_init(builder *work, lc *sum) {
    (void)work;
    sum->start = sum->end = sum->local;
    sum->limit = sum->local + LOCAL_CELLS;
}

static inline void lc_drop(builder *work, lc *sum) {
    if (UNLIKELY(work->histogram))
        histogram_count(work->histogram, (size_t)(sum->end - sum->start), sum->start != sum->local);
    if (UNLIKELY(sum->start != sum->local))
        recycler_give(&((backend *)work->backend)->buffers, sum->start,
                      (size_t)(sum->limit - sum->start));
}

static ALWAYS_INLINE void lc_add_term(builder *work, lc *sum, variable which,
                                      const coefficient *amount) {
    int32_t code = amount->code;
    ptrdiff_t cells = code & CODE_WIDE ? 1 + PAYLOAD_CELLS : 1;
    if (UNLIKELY(sum->limit - sum->end < cells) && !arena_grow(work, sum, (size_t)cells))
        return;
    cell *added = sum->end;
    unpoison(added, (size_t)cells * sizeof *added);
    sum->end = added + cells;
    *added = (cell){which, code};
    if (code & CODE_WIDE)
        memcpy(added + 1, &amount->wide, sizeof amount->wide);
}

static inline void lc_add(builder *work, lc *sum, const lc *other, lc_sign sign) {
    coefficient factor = coefficient_one(work);
    if (sign == MINUS)
        coefficient_negate(work, &factor);
    lc_add_scaled(work, sum, other, &factor);
}

static inline void lc_clone(builder *work, lc *copy, const lc *sum) {
    lc_init(work, copy);
    lc_add(work, copy, sum, PLUS);
}
