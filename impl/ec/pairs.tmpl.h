// Batched affine additions: defines FIELD_add_pairs, a pairs_function. Define before including,
// beside LANES:
//   FIELD    a type of lanes for the coordinates
//   ELEMENT  the field of one lane
//
// By Montgomery's trick the pairs share one inversion, so an addition costs 5M + 1S. They go LANES
// at a time, and the last pair fills any lanes that are left.

#include "base/numbers.h"
#include "ec/group.h"

#define FE(verb) JOIN(FIELD, verb)
#define Y sizeof(ELEMENT)

// What the way in leaves for the way back.
typedef struct {
    FIELD x1, x2;
    FIELD run;    // loose: the slope's denominator, or one where the pair cancels
    FIELD before; // loose: the product of the earlier runs
    lane_mask doubled, cancelled;
} FE(pair_state);
_Static_assert(sizeof(FE(pair_state)) <= (size_t)10 * LANES * sizeof(ELEMENT),
               "see pair_scratch_bytes");

typedef struct {
    const char *left[LANES], *right[LANES];
    char *sum[LANES];
    lane_mask subtracts;
} FE(pair_lanes);

static ALWAYS_INLINE FE(pair_lanes)
    FE(lanes_at)(const point_pair *pairs, size_t count, size_t step) {
    FE(pair_lanes) lanes = {.subtracts = 0};
    UNROLLED
    for (size_t i = 0; i < LANES; i++) {
        const point_pair *pair = &pairs[min_size(step * LANES + i, count - 1)];
        lanes.left[i] = pair->left;
        lanes.right[i] = pair->right;
        lanes.sum[i] = pair->sum;
        lanes.subtracts |= (lane_mask)(pair->subtracts << i);
    }
    return lanes;
}

// One coordinate of a step's operands.
static ALWAYS_INLINE void FE(prefetch)(const point_pair *pairs, size_t count, size_t step,
                                       size_t offset) {
    enum { LINE = 64 };
    for (size_t i = step * LANES; i < min_size((step + 1) * LANES, count); i++) {
        UNROLLED
        for (size_t byte = 0; byte < Y + LINE - 1; byte += LINE) {
            __builtin_prefetch(pairs[i].left + offset + min_size(byte, Y - 1));
            __builtin_prefetch(pairs[i].right + offset + min_size(byte, Y - 1));
        }
    }
}

static ALWAYS_INLINE void FE(load_ys)(FIELD *y1, FIELD *y2, const FE(pair_lanes) * lanes) {
    FIELD negative;
    FE(load)(y1, lanes->left, Y);
    FE(load)(y2, lanes->right, Y);
    FE(neg)(&negative, y2);
    FE(take)(y2, lanes->subtracts, &negative);
}

// Where the xs are equal, the run is 2 y for a doubling, and zero if the points cancel.
static NOINLINE void FE(run_of_equals)(FE(pair_state) * state, const FE(pair_lanes) * lanes) {
    FIELD y1, y2;
    FE(load_ys)(&y1, &y2, lanes);
    FE(add)(&y1, &y1, &y2);
    FE(take)(&state->run, state->doubled, &y1);
    state->cancelled = FE(zeros)(&state->run);
    FE(set_one)(&y1);
    FE(take)(&state->run, state->cancelled, &y1);
}

static NOINLINE void FE(rise_of_equals)(FIELD *rise, const FE(pair_state) * state) {
    FIELD squared, tripled;
    FE(sqr)(&squared, &state->x1);
    FE(add)(&tripled, &squared, &squared);
    FE(add)(&tripled, &tripled, &squared);
    FE(take)(rise, state->doubled, &tripled);
}

// Takes `inverse` from that of the runs up to this step to that of the runs before it.
static ALWAYS_INLINE void FE(finish_step)(FIELD *inverse, const FE(pair_state) * state,
                                          const FE(pair_lanes) * lanes) {
    FIELD x, y, y1, rise, slope;
    FE(loose_mul)(&slope, &state->before, inverse);
    FE(load)(&y1, lanes->left, Y);
    FE(load)(&rise, lanes->right, Y);
    FE(loose_sub)(&rise, &rise, lanes->subtracts, &y1);
    if (UNLIKELY(state->doubled))
        FE(rise_of_equals)(&rise, state);
    FE(loose_mul)(&slope, &slope, &rise);
    FE(sqr_less)(&x, &slope, &state->x1, &state->x2);
    FE(loose_mul)(inverse, inverse, &state->run);
    FE(loose_sub)(&y, &state->x1, 0, &x);
    FE(mul_less)(&y, &y, &slope, &y1);
    if (UNLIKELY(state->cancelled)) {
        FE(set_zero)(&slope);
        FE(take)(&x, state->cancelled, &slope);
        FE(take)(&y, state->cancelled, &slope);
    }
    FE(store)(lanes->sum, 0, &x);
    FE(store)(lanes->sum, Y, &y);
}

static void FE(add_pairs)(const point_pair *pairs, size_t count, void *scratch) {
    enum { STEPS_AHEAD = LANES == 1 ? 6 : 2 };
    FE(pair_state) *states = scratch;
    size_t steps = divide_up(count, LANES);
    FIELD product;
    FE(set_one)(&product);
    for (size_t step = 0; step < steps; step++) {
        FE(prefetch)(pairs, count, step + STEPS_AHEAD, 0);
        FE(pair_state) *state = &states[step];
        FE(pair_lanes) lanes = FE(lanes_at)(pairs, count, step);
        FE(load)(&state->x1, lanes.left, 0);
        FE(load)(&state->x2, lanes.right, 0);
        FE(loose_sub)(&state->run, &state->x2, 0, &state->x1);
        state->cancelled = 0;
        state->doubled = FE(matches)(&state->x1, &state->x2);
        if (UNLIKELY(state->doubled))
            FE(run_of_equals)(state, &lanes);
        state->before = product;
        FE(loose_mul)(&product, &product, &state->run);
    }
    // The way back undoes every factor k of loose_mul's but the slope's own, and this undoes that.
    FIELD one;
    FE(set_one)(&one);
    FE(loose_mul)(&product, &product, &one);
    FE(invert)(&product, &product);
    for (size_t step = steps; step-- > 0;) {
        if (step >= STEPS_AHEAD)
            FE(prefetch)(pairs, count, step - STEPS_AHEAD, Y);
        FE(pair_lanes) lanes = FE(lanes_at)(pairs, count, step);
        FE(finish_step)(&product, &states[step], &lanes);
    }
}

#undef Y
#undef FE
#undef ELEMENT
#undef FIELD
