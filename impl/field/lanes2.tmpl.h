// The verbs of lanes.h for an Fp2 that fp2.tmpl.h made. Define before including:
//   FIELD       its type
//   BASE        the type of lanes below it
//   PART_BYTES  of one coefficient in memory

#define FE(verb) JOIN(FIELD, verb)
#define PART(verb) JOIN(BASE, verb)

static inline void FE(load)(FIELD *out, const char *const *at, size_t offset) {
    PART(load)(&out->c0, at, offset);
    PART(load)(&out->c1, at, offset + PART_BYTES);
}

static inline void FE(store)(char *const *at, size_t offset, const FIELD *a) {
    PART(store)(at, offset, &a->c0);
    PART(store)(at, offset + PART_BYTES, &a->c1);
}

static inline lane_mask FE(zeros)(const FIELD *a) {
    return PART(zeros)(&a->c0) & PART(zeros)(&a->c1);
}

static inline void FE(take)(FIELD *out, lane_mask lanes, const FIELD *a) {
    PART(take)(&out->c0, lanes, &a->c0);
    PART(take)(&out->c1, lanes, &a->c1);
}

#include "field/never_loose.tmpl.h"

#undef PART
#undef FE
#undef PART_BYTES
#undef BASE
#undef FIELD
