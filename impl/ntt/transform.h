// Whole transforms on the CPU's cores.
#pragma once

#include "ntt/ntt.h"
#include "ntt/pass.h"

typedef struct {
    const scalar_field *field;
    const ntt_kernels *kernels;
    unsigned log_n;
    size_t threads;
    quotient_form form; // whose roots it uses
} transformer;

transformer transformer_of(const scalar_field *field, const ntt_kernels *kernels, unsigned log_n);

// The table of pass.h, for the root or its inverse. `count` is a power of two.
void transform_fill_twiddles(const transformer *work, scalar *twiddles, size_t count,
                             bool inverted);

void transform(const transformer *work, scalar *values, const scalar *twiddles,
               transform_order order);

// out[i] = a[i] * b[i * b_step]. `out` may be `a`.
void transform_multiply(const transformer *work, scalar *out, const scalar *a, const scalar *b,
                        size_t b_step, size_t count);

// What the CPU's ntt_table and quotient_table are filled with. A curve wraps each `open`.
status cpu_ntt_open(void **plan, transformer work, ntt_kind kind, reason *why);
status cpu_ntt_load(void *plan, const scalar *input, reason *why);
status cpu_ntt_run(void *plan, readings *phases, reason *why);
status cpu_ntt_read(void *plan, scalar *output, reason *why);
void cpu_ntt_close(void *plan);

status cpu_quotient_open(void **plan, transformer work, const quotient_options *options,
                         reason *why);
status cpu_quotient_load(void *plan, const row_values *values, readings *phases, reason *why);
status cpu_quotient_evaluate(void *plan, const scalar *witness, readings *phases, reason *why);
status cpu_quotient_run(void *plan, const scalar **h, readings *phases, reason *why);
status cpu_quotient_read(void *plan, scalar *h, reason *why);
void cpu_quotient_close(void *plan);
