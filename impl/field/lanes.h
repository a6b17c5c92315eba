// Several field elements that go through the same steps. A type of lanes has the arithmetic of
// fp.tmpl.h, with the same bounds, and these verbs:
//
//   load(out, at, offset)      lane i takes the element at byte `offset` of at[i]
//   store(at, offset, a)       the reverse; lanes with one address must hold one value
//   zeros(a)                   the lanes that are zero
//   take(out, lanes, a)        those lanes of `out` become a's
//
// one_lane.tmpl.h and ifma.tmpl.h make such types for a prime field, and lanes2.tmpl.h for Fp2.
// Code that is written over them gets its width from LANES.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A bit for each lane.
typedef uint8_t lane_mask;

enum { WIDEST_LANES = 8 };

// out[i] = a[i] * b[i * b_step]^times, over elements in Montgomery form. `out` may be `a`.
typedef void products_function(void *out, const void *a, const void *b, size_t b_step, size_t count,
                               size_t times);
