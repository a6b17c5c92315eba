// How an MSM is cut up on the GPU. Plain arithmetic, the same for every group.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "msm/msm.h"

BEGIN_C

typedef struct {
    size_t piece;     // points at a time
    bool streams;     // they do not all stay on the card, so each run uploads them piece by piece
    unsigned window;  // bits in a digit
    unsigned windows; // digits in a scalar
    bool tables;      // every window's multiple of each point is kept, and they share their buckets
    unsigned affine_rounds; // at most; a run with few digits does fewer
    uint32_t buckets;       // over all windows
    // The sort splits a bucket's number into a bin and its `fine_bits` low bits.
    unsigned fine_bits;
    uint32_t bins, tile;
    size_t entries; // the most that a piece can have, padding included
    size_t bytes;   // of device memory, roughly
} msm_shape;

// Fills in what `options` leave open, so that the MSM fits in `free_bytes`.
status msm_shape_choose(msm_shape *shape, size_t count, size_t point_bytes, unsigned scalar_bits,
                        const msm_options *options, size_t free_bytes, reason *why);

// The best shape for only `count` scalars of a piece, within the scratch space of `whole`.
msm_shape msm_shape_narrow(const msm_shape *whole, size_t count, size_t point_bytes,
                           unsigned scalar_bits, const msm_options *options);

// The most that the sort's first pass can fill.
size_t msm_shape_tiles(const msm_shape *shape);

// The affine rounds that pay for this many nonzero digits.
unsigned msm_affine_rounds(size_t digits, size_t buckets);

END_C
