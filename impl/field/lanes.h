// Several field elements that go through the same steps. A type of lanes has the arithmetic of
// fp.tmpl.h, with the same bounds, and these verbs:
//
//   load(out, at, offset)      lane i takes the element at byte `offset` of at[i]
//   store(at, offset, a)       the reverse; lanes with one address must hold one value
//   zeros(a)                   the lanes that are zero
//   take(out, lanes, a)        those lanes of `out` become a's
//
// Reducing costs much, so batched additions of points keep some coordinates *loose*. Only `invert`
// and the factors of these verbs may be so:
//
//   matches(a, b)                 the lanes that are equal
//   loose_mul(out, a, b)          a loose a b k, where k is a constant of the type
//   loose_sub(out, a, lanes, b)   a loose a - b, with a negated in those lanes
//   mul_less(out, a, b, c)        a b - c, reduced
//   sqr_less(out, a, b, c)        a^2 - b - c, reduced
//
// A transform lets a prime field's elements grow by levels. A reduced one is of level 0.
//
//   as_twiddle(t)                 readies a reduced element for `turn`
//   turn(a, t)                    a times t, at the same level
//   butterfly(low, high, level)   their sum and difference, a level up; `level` is below LEVELS
//   lower_level(a), reduce(a)     back to level 0, and to a reduced element
//
// one_lane.tmpl.h and sliced.tmpl.h make such types for a prime field, and lanes2.tmpl.h for Fp2.
// Code that is written over them gets its width from LANES.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A bit for each lane.
typedef uint8_t lane_mask;

enum { WIDEST_LANES = 8, LEVELS = 4 };

// out[i] = a[i] * b[i * b_step]^times, over elements in Montgomery form. `out` may be `a`.
typedef void products_function(void *out, const void *a, const void *b, size_t b_step, size_t count,
                               size_t times);
