// The CPU's kernel of the transform.
//
// Block k of any stage holds the polynomial modulo x^m - t[k]^2, and Cooley-Tukey butterflies
// split it into low + t[k] high and low - t[k] high. A block thus needs one twiddle, and the
// table t is the powers of the root in bit-reversed order. That takes natural order to
// bit-reversed. The transposed butterflies, in the opposite order, are the same transform from
// bit-reversed to natural order.
#pragma once

#include <stdbool.h>

#include "field/lanes.h"
#include "field/scalar.h"

enum { PASS_STAGES_MAX = 6 };

// The stages that pair indices by bits [low_bit, low_bit + stages). A column is the elements that
// differ only in those bits.
typedef struct {
    scalar *values;
    const scalar *twiddles;
    size_t first_block; // of the topmost of these stages
    unsigned low_bit, stages;
    bool transposed;
} ntt_pass;

typedef struct {
    void (*pass)(const ntt_pass *pass, size_t first_column, size_t end_column);
    products_function *products;
} ntt_kernels;
