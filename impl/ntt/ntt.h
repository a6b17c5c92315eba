// The number-theoretic transform, and the quotient that six of them make, as tables that a curve or
// the CUDA module fills. Of n = 2^log_n elements, w = 5^((r - 1) / n) is the root and
// g = 5^((r - 1) / 2n) the shift, and `reverse` mirrors log_n bits.
#pragma once

#include "base/numbers.h"
#include "base/readings.h"
#include "base/status.h"
#include "ntt/matrices.h"

BEGIN_C

// The largest order that both curves have roots for. A shift needs one of twice the order.
enum { NTT_LOG_MAX = 28, COSET_LOG_MAX = NTT_LOG_MAX - 1 };

typedef enum {
    NTT_FORWARD, // from coefficients; element i becomes the value at w^reverse(i)
    NTT_INVERSE, // undoes that
    NTT_COSET,   // from coefficients; element i becomes the value at g w^reverse(i)
    NTT_KINDS,
} ntt_kind;

// A plan owns the twiddles and one vector, so `run` allocates nothing. The transform is linear, so
// the vector may be in Montgomery or plain form.
typedef struct {
    status (*open)(void **plan, unsigned log_n, ntt_kind kind, reason *why);
    status (*load)(void *plan, const scalar *input, reason *why);
    // In place, and done on return. Adds nanoseconds to `phases`.
    status (*run)(void *plan, readings *phases, reason *why);
    status (*read)(void *plan, scalar *output, reason *why);
    void (*close)(void *plan);
} ntt_table;

// The values of a, b and c at w^i, in Montgomery form and host memory. After `rows` of them a has
// the `inputs`, as the rows that a key adds for its public wires require. The rest are zero.
typedef struct {
    const scalar *sides[SIDES];
    size_t rows;
    const scalar *inputs;
    size_t input_count;
} row_values;

static inline row_values row_values_of(const synthesis *made) {
    row_values values = {{made->sides[SIDE_A], made->sides[SIDE_B], made->sides[SIDE_C]},
                         made->rows,
                         made->assignment,
                         made->inputs};
    return values;
}

typedef struct {
    const matrices *rows; // for `evaluate`, or NULL; they must outlive the plan
    // The rest is for a GPU, and may be zero. ntt/gpu_layout.h has the sizes.
    bool streams_rows; // each `evaluate` uploads them
    // Memory of the caller's, who may use it from the end of `run` to the next `load` or
    // `evaluate`. `front` is one vector. It may hold the witness, and then holds c and h.
    void *front, *scratch;
} quotient_options;

// From a, b and c to h: the plain values of a b - c at g w^i, in natural order. "Resident" memory
// is the processor's own. Each call is done on return, and adds nanoseconds to `phases`.
typedef struct {
    // `options` may be NULL.
    status (*open)(void **plan, unsigned log_n, const quotient_options *options, reason *why);
    status (*load)(void *plan, const row_values *values, readings *phases, reason *why);
    // In place of `load`: a and b from the rows and a resident, plain witness, and c as a b.
    status (*evaluate)(void *plan, const scalar *witness, readings *phases, reason *why);
    // Uses up a, b and c. The resident `h` lasts until the next call.
    status (*run)(void *plan, const scalar **h, readings *phases, reason *why);
    status (*read)(void *plan, scalar *h, reason *why);
    void (*close)(void *plan);
} quotient_table;

// For both processors' transforms; pass.h has the method.

typedef enum {
    TO_REVERSED,
    TO_REVERSED_ON_COSET, // block 1 of a transform of twice the size, so it needs n twiddles
    TO_NATURAL,
} transform_order;

static inline transform_order ntt_order(ntt_kind kind) {
    return kind == NTT_FORWARD ? TO_REVERSED
           : kind == NTT_COSET ? TO_REVERSED_ON_COSET
                               : TO_NATURAL;
}

static inline size_t ntt_twiddle_count(unsigned log_n, ntt_kind kind) {
    return divide_up((size_t)1 << log_n, kind == NTT_COSET ? 1 : 2);
}

status ntt_validate(unsigned log_n, bool shifted, reason *why);

// These are in Montgomery form.
scalar ntt_root(const scalar_field *field, unsigned log_order, bool inverted);
// 1 / n
scalar ntt_scale(const scalar_field *field, unsigned log_n);

END_C
