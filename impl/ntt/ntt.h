// The number-theoretic transform, as a table that a curve or the CUDA module fills.
#pragma once

#include <stddef.h>

#include "base/readings.h"
#include "base/status.h"
#include "field/scalar.h"

enum { NTT_LOG_MAX = 28 }; // the largest order that both curves have roots for

// A plan owns the twiddles and one vector of n = 2^log_n scalars, so `forward` allocates nothing.
// The transform is linear, so the vector may be in Montgomery or plain form.
typedef struct {
    status (*open)(void **plan, unsigned log_n, reason *why);
    status (*load)(void *plan, const scalar *coefficients, reason *why);
    // In place, and done on return. Element i becomes the polynomial's value at w^reverse(i), where
    // w = 5^((r - 1) / n) and `reverse` mirrors log_n bits. Adds nanoseconds to `phases`.
    status (*forward)(void *plan, readings *phases, reason *why);
    status (*read)(void *plan, scalar *values, reason *why);
    void (*close)(void *plan);
} ntt_table;
