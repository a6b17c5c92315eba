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

#undef FE
#undef FIELD
