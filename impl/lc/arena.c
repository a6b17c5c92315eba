#include "lc/arena.h"

#include <stdlib.h>

#include "base/numbers.h"

enum { MERGED_CELLS_MAX = 1 + PAYLOAD_CELLS };

void arena_open(builder *work, backend *state) {
    state->buffers = (recycler){.element_bytes = sizeof(cell)};
    cell_constants_init(&state->constants, &work->field);
    state->merged = NULL;
    state->merged_capacity = 0;
    work->backend = state;
}

void arena_close(builder *work) {
    backend *state = work->backend;
    recycler_close(&state->buffers, work);
    work->memory->free(state->merged);
}

void arena_widen(const builder *work, coefficient *value) {
    if (!(value->code & CODE_WIDE))
        value->wide = narrow_code_value(&work->field, &((const backend *)work->backend)->constants,
                                        value->code);
    value->code = CODE_WIDE;
}

// Reads the term at `*at`, and steps over it.
static ALWAYS_INLINE variable next_term(coefficient *amount, const cell **at) {
    const cell *first = (*at)++;
    amount->code = first->code;
    if (first->code & CODE_WIDE) {
        memcpy(&amount->wide, *at, sizeof amount->wide);
        *at += PAYLOAD_CELLS;
    }
    return first->which;
}

// Sums the terms of each variable into state->merged, and gives how many there are, or SIZE_MAX.
// Unless `wanted` is 0, it takes only the variables whose hints have that bit.
static size_t merge_terms(builder *work, const cell *cells, const cell *end, unsigned wanted) {
    backend *state = work->backend;
    size_t count = 0, most = min_size((size_t)(end - cells), work->out.variables);
    if (UNLIKELY(most > state->merged_capacity)) {
        merged_term *larger = builder_resize(work, state->merged, 2 * most * sizeof *larger);
        if (!larger)
            return SIZE_MAX;
        state->merged = larger;
        state->merged_capacity = 2 * most;
    }
    for (coefficient amount; cells < end;) {
        variable which = next_term(&amount, &cells);
        variable_hint *hint = &work->hints[which];
        if (wanted && !(hint->wanted & wanted))
            continue;
        // A slot left from an earlier call is out of range or names another variable.
        bool first = hint->slot >= count || state->merged[hint->slot].which != which;
        if (first) {
            hint->slot = (uint32_t)count++;
            state->merged[hint->slot] = (merged_term){.which = which};
        }
        merged_term *sum = &state->merged[hint->slot];
        if (!(amount.code & CODE_LOW_BITS)) {
            sum->small += amount.code;
            continue;
        }
        if ((amount.code & ~(SHIFT_MAX * SHIFT_STEP)) == CODE_ONE)
            amount.wide = state->constants.powers[code_shift(amount.code)];
        else
            arena_widen(work, &amount);
        if (first)
            sum->wide = amount.wide;
        else
            scalar_add(&work->field, &sum->wide, &sum->wide, &amount.wide);
    }
    return count;
}

static coefficient merged_value(const builder *work, const merged_term *sum) {
    int64_t small = sum->small / CODE_ONE;
    if (llabs(small) <= MANTISSA_MAX && scalar_is_zero(&sum->wide))
        return (coefficient){.code = (int32_t)sum->small};
    coefficient value = {CODE_WIDE, sum->wide};
    if (small != 0) {
        scalar part =
            shifted_value(&work->field, &((const backend *)work->backend)->constants, small, 0);
        scalar_add(&work->field, &value.wide, &value.wide, &part);
    }
    return value;
}

static bool is_zero(const coefficient *value) {
    return value->code == 0 || (value->code == CODE_WIDE && scalar_is_zero(&value->wide));
}

static void poison_slack(const lc *spilled) {
    poison(spilled->end, (size_t)(spilled->limit - spilled->end) * sizeof(cell));
}

// Without this, a list that is added to itself, as in a recurrence, would double every time.
static void squeeze(builder *work, lc *sum) {
    const backend *state = work->backend;
    size_t count = merge_terms(work, sum->start, sum->end, 0);
    if (count > (size_t)(sum->end - sum->start) / MERGED_CELLS_MAX)
        return;
    sum->end = sum->start;
    for (size_t i = 0; i < count; i++) {
        coefficient value = merged_value(work, &state->merged[i]);
        *sum->end++ = (cell){state->merged[i].which, value.code};
        if (value.code & CODE_WIDE)
            sum->end = mempcpy(sum->end, &value.wide, sizeof value.wide);
    }
    poison_slack(sum);
}

// Counts with the hints alone, so that a list with few repeats pays for no field arithmetic.
static bool is_mostly_repeats(builder *work, const lc *sum) {
    enum { SEEN = 1 << SIDES };
    size_t distinct = 0;
    for (const cell *at = sum->start; at < sum->end;
         at += at->code & CODE_WIDE ? MERGED_CELLS_MAX : 1) {
        distinct += !(work->hints[at->which].wanted & SEEN);
        work->hints[at->which].wanted |= SEEN;
    }
    for (const cell *at = sum->start; at < sum->end;
         at += at->code & CODE_WIDE ? MERGED_CELLS_MAX : 1)
        work->hints[at->which].wanted &= (uint8_t)~SEEN;
    return 2 * distinct * MERGED_CELLS_MAX <= (size_t)(sum->end - sum->start);
}

bool arena_grow(builder *work, lc *sum, size_t cells) {
    enum { SQUEEZE_FROM = 2048, SPILL_MIN = 64 };
    recycler *buffers = &((backend *)work->backend)->buffers;
    if (sum->end - sum->start >= SQUEEZE_FROM && is_mostly_repeats(work, sum))
        squeeze(work, sum);
    if ((size_t)(sum->limit - sum->end) >= cells)
        return true;
    size_t count = (size_t)(sum->end - sum->start);
    unsigned log_capacity = bit_length(max_size(count + cells, SPILL_MIN) - 1);
    cell *moved = recycler_take(buffers, work, log_capacity);
    if (!moved)
        return false;
    memcpy(moved, sum->start, count * sizeof *moved);
    if (sum->start != sum->local)
        recycler_give(buffers, sum->start, (size_t)(sum->limit - sum->start));
    sum->start = moved;
    sum->end = moved + count;
    sum->limit = moved + ((size_t)1 << log_capacity);
    poison_slack(sum);
    return true;
}

static ALWAYS_INLINE void multiply(const builder *work, coefficient *value,
                                   const coefficient *factor) {
    int64_t mantissa = (int64_t)code_mantissa(value->code) * code_mantissa(factor->code);
    unsigned shift = code_shift(value->code) + code_shift(factor->code);
    if (LIKELY(!((value->code | factor->code) & CODE_WIDE) && shift <= SHIFT_MAX &&
               llabs(mantissa) <= MANTISSA_MAX)) {
        value->code = (int32_t)mantissa * CODE_ONE + (int32_t)shift * SHIFT_STEP;
    } else if (value->code == CODE_ONE) {
        *value = *factor;
    } else if (factor->code == -CODE_ONE) {
        coefficient_negate(work, value);
    } else if (factor->code != CODE_ONE) {
        coefficient wide_factor = *factor;
        arena_widen(work, value);
        arena_widen(work, &wide_factor);
        scalar_mul(&work->field, &value->wide, &value->wide, &wide_factor.wide);
    }
}

static void append_scaled(builder *work, lc *sum, const lc *other, const coefficient *factor) {
    size_t cells = (size_t)(other->end - other->start);
    if ((size_t)(sum->limit - sum->end) < cells && !arena_grow(work, sum, cells))
        return;
    if (factor->code == CODE_ONE) {
        unpoison(sum->end, cells * sizeof(cell));
        sum->end = mempcpy(sum->end, other->start, cells * sizeof(cell));
        return;
    }
    coefficient amount;
    for (const cell *at = other->start, *end = other->end; at < end;) {
        variable which = next_term(&amount, &at);
        multiply(work, &amount, factor);
        lc_add_term(work, sum, which, &amount);
    }
}

void arena_add_scaled(builder *work, lc *sum, const lc *other, const coefficient *factor) {
    if (LIKELY(sum != other)) {
        append_scaled(work, sum, other, factor);
        return;
    }
    lc copy;
    coefficient one = coefficient_one(work);
    lc_init(work, &copy);
    append_scaled(work, &copy, other, &one);
    append_scaled(work, sum, &copy, factor);
    lc_drop(work, &copy);
}

static inline void mark_dense(builder *work, row_side side, variable which) {
    work->hints[which].wanted &= (uint8_t) ~(1U << side);
    density_set(work->out.density[side], which);
}

static NOINLINE void mark_after_merging(builder *work, row_side side, const cell *cells,
                                        const cell *end) {
    const backend *state = work->backend;
    size_t count = merge_terms(work, cells, end, 1U << side);
    for (size_t i = 0; i < count && count != SIZE_MAX; i++) {
        coefficient value = merged_value(work, &state->merged[i]);
        if (!is_zero(&value))
            mark_dense(work, side, state->merged[i].which);
    }
}

static ALWAYS_INLINE void evaluate_side(builder *work, const lc *sum, row_side side, size_t row) {
    const cell_constants *constants = &((const backend *)work->backend)->constants;
    const cell *start = sum->start, *end = sum->end;
    scalar *value = &work->out.sides[side][row];
    if (UNLIKELY(end - start > LOCAL_CELLS) ||
        !cells_evaluate_small(work->hints, constants, value, start, end)) {
        cells_evaluate_slowly(work, constants, value, start, end, NULL);
        if (side != SIDE_C)
            mark_after_merging(work, side, start, end);
        return;
    }
    // The list is short and its codes are plain numbers.
    for (const cell *at = start; side != SIDE_C && at < end; at++) {
        if (!(work->hints[at->which].wanted >> side & 1))
            continue;
        int64_t merged = 0;
        for (const cell *other = start; other < end; other++)
            merged += other->which == at->which ? other->code : 0;
        if (merged != 0)
            mark_dense(work, side, at->which);
    }
}

void arena_enforce(builder *work, const lc *a, const lc *b, const lc *c) {
    if (!builder_reserve_row(work))
        return;
    size_t row = work->out.rows++;
    evaluate_side(work, a, SIDE_A, row);
    evaluate_side(work, b, SIDE_B, row);
    evaluate_side(work, c, SIDE_C, row);
}
