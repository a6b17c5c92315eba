// Makes a prime field a type of one lane; see lanes.h. Define FIELD before including.

#include "field/lanes.h"

#define FE(verb) JOIN(FIELD, verb)

static inline void FE(load)(FIELD *out, const char *const *at, size_t offset) {
    *out = *(const FIELD *)(at[0] + offset);
}

static inline void FE(store)(char *const *at, size_t offset, const FIELD *a) {
    *(FIELD *)(at[0] + offset) = *a;
}

static inline lane_mask FE(zeros)(const FIELD *a) {
    return FE(is_zero)(a);
}

// The mask may be a coin toss, so it picks an address and does not branch.
static inline void FE(take)(FIELD *out, lane_mask lanes, const FIELD *a) {
    const FIELD *choices[] = {out, a};
    *out = *choices[lanes & 1];
}

#include "field/never_loose.tmpl.h"

// Nor do they grow by levels.

static inline void FE(as_twiddle)(FIELD *twiddle) {
    (void)twiddle;
}

static inline void FE(turn)(FIELD *a, const FIELD *twiddle) {
    FE(mul)(a, a, twiddle);
}

static ALWAYS_INLINE void FE(butterfly)(FIELD *low, FIELD *high, unsigned level) {
    const FIELD right = *high;
    (void)level;
    FE(sub)(high, low, &right);
    FE(add)(low, low, &right);
}

static inline void FE(lower_level)(FIELD *a) {
    (void)a;
}

static inline void FE(reduce)(FIELD *a) {
    (void)a;
}

#undef FE
#undef FIELD
