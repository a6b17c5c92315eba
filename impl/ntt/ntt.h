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

// What a key's H multiplies, and where its rows lie.
typedef enum {
    // snarkjs: the values of a b - c at g w^i, in natural order.
    QUOTIENT_VALUES,
    // bellman: the coefficients of (a b - c) / (x^n - 1), of which the last is zero. Its w and g
    // are the same powers of 7.
    QUOTIENT_COEFFICIENTS,
    QUOTIENT_FORMS,
} quotient_form;

// Someone else's transforms, whose vectors are in the quotient's own memory. A forward one gives
// n times coefficient -k at place reverse(k). Since g^n is -1, multiplying that by g^-k, and
// negating place 0 too, shifts the polynomial and negates it. An inverse one then gives minus its
// values on the coset, so nothing is permuted, and h is a b + c.
typedef struct {
    const ntt_table *table; // or NULL
    void *plans[NTT_INVERSE + 1];
} guest_ntt;

// In place. Adds to the phases "ntt" and "copies".
status guest_ntt_run(const guest_ntt *guest, ntt_kind kind, scalar *values, readings *phases,
                     reason *why);

typedef struct {
    const matrices *rows; // for `evaluate`, or NULL; they must outlive the plan
    // The rest is for a GPU, and may be zero. ntt/gpu_layout.h has the sizes.
    bool streams_rows; // each `evaluate` uploads them
    // Memory of the caller's, who may use it from the end of `run` to the next `load` or
    // `evaluate`. `front` is one vector. It may hold the witness, and then holds c and h.
    void *front, *scratch;
    quotient_form form;
    const void *netlist_plan; // on a GPU, in place of `rows`: see card_netlist.h
    guest_ntt guest;          // for QUOTIENT_VALUES, on either processor
} quotient_options;

// From a, b and c to a plain h. "Resident" memory is the processor's own. Each call is done on
// return, and adds nanoseconds to `phases`.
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

static SHARED uint32_t index_reversed(uint32_t index, unsigned log_n) {
    index = (index & 0x55555555) << 1 | (index >> 1 & 0x55555555);
    index = (index & 0x33333333) << 2 | (index >> 2 & 0x33333333);
    index = (index & 0x0f0f0f0f) << 4 | (index >> 4 & 0x0f0f0f0f);
    index = (index & 0x00ff00ff) << 8 | (index >> 8 & 0x00ff00ff);
    return (index << 16 | index >> 16) >> 1 >> (31 - log_n);
}

status ntt_validate(unsigned log_n, bool shifted, reason *why);

// These are in Montgomery form.
scalar quotient_root(const scalar_field *field, quotient_form form, unsigned log_order,
                     bool inverted);
// That of QUOTIENT_VALUES, and of an ntt_table.
scalar ntt_root(const scalar_field *field, unsigned log_order, bool inverted);
// 1 / n
scalar ntt_scale(const scalar_field *field, unsigned log_n);

// Modulo x^n + 1, whose roots are the coset, a b = c + (x^n - 1) h is c - 2 h. So c never goes to
// the coset, and six transforms give h's coefficients too. They leave n c, and n^3 a b with
// coefficient j times g^j. Then h = (c - a b t undo[half]) plain_scale, in bit-reversed order,
// where t is the inverse twiddle at the same place in its half of the vector.
typedef struct {
    scalar undo[2], plain_scale;
} coefficient_factors;

coefficient_factors coefficient_factors_of(const scalar_field *field, unsigned log_n);

END_C
