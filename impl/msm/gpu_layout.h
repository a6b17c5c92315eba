// The arrays in the scratch space of a GPU's MSM. Each function takes them from a block, as
// base/memory.h describes, so the same lines give their size to a plan and their places to a run.
#pragma once

#include "msm/gpu_shape.h"

BEGIN_C

enum { MSM_TERMS_MAX = 256 + MSM_WINDOW_MAX };

typedef struct {
    void *xs[2], *ys[2]; // affine rounds write to them in turn
    void *tails;         // one XYZZ point for each thread that accumulates
    size_t tail_count;
} summer_arrays;

summer_arrays summer_lay_out(memory_block *scratch, size_t entries, unsigned rounds,
                             size_t point_bytes);

typedef struct {
    void *items; // eight bytes each
    uint32_t *entries, *tile_bins, *bin_starts, *bin_ends, *starts, *ends;
    void *scan;
    size_t scan_bytes;
} sorter_arrays;

typedef struct {
    sorter_arrays sorter;
    summer_arrays summer;
    void *buckets;
} pass_arrays;

pass_arrays pass_lay_out(memory_block *scratch, const msm_shape *shape, size_t point_bytes);
size_t pass_bytes(const msm_shape *shape, size_t point_bytes);

typedef struct {
    struct {
        void *points;
        uint32_t *wires;
    } slots[2]; // for streamed pieces: one is uploaded while the other is summed
    // For the split.
    uint32_t *counts, *ones, *ones_starts, *wide_points;
    scalar *wide_scalars;
    void *terms;       // XYZZ points; term k has weight 2^k
    memory_block pass; // for pass_lay_out, anew for each shape
} msm_arrays;

msm_arrays msm_lay_out(memory_block *scratch, const msm_shape *shape, const msm_problem *problem);

// The options' `wires` may not be known yet.
static inline size_t msm_wire_bytes(const msm_options *options) {
    return options->split && options->resident ? sizeof(uint32_t) : 0;
}

END_C
