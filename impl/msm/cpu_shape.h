// How an MSM is cut into tasks on the CPU.
#pragma once

#include "msm/msm.h"

// A task sums one slice of the points into the buckets of up to `sets` windows.
typedef struct {
    unsigned window, windows, sets;
    size_t slices;
} cpu_shape;

// A set has a bucket for each magnitude of a digit. Those are then summed by their `low_bits` and
// by their other bits, and these sums by each single bit, at two additions a bucket.
typedef struct {
    unsigned low_bits;
    size_t lows, highs, bits; // where each kind of sum starts
    size_t size;
} set_layout;

set_layout set_layout_of(unsigned window);

// The quickest for `count` wide scalars, with a window from `window_min` to `window_max`.
cpu_shape cpu_shape_choose(const group_math *group, size_t count, size_t threads,
                           unsigned window_min, unsigned window_max);

// The most buckets that a task has with windows up to this.
size_t cpu_shape_buckets(unsigned window_max);

// How many of `count` encoded points to decode at a time, at `bytes_each`. `mib` may be MSM_AUTO.
size_t cpu_shape_piece(size_t count, size_t threads, int mib, size_t bytes_each);
