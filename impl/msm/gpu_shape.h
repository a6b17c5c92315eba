// How an MSM is cut up on the GPU, and where it keeps what. Plain arithmetic, the same for every
// group, so that a proof can be planned without a GPU.
//
// The points go a piece at a time, and each piece in passes over some of its windows. Passes need
// less scratch space just as pieces do, but leave the buckets as full, so wide windows still pay.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "msm/msm.h"

BEGIN_C

typedef struct {
    size_t count, point_bytes;
    unsigned scalar_bits;
    msm_options options;
} msm_problem;

typedef struct {
    size_t kept;           // the first points, which stay on the card; each run uploads the rest
    size_t piece;          // points at a time; no piece has both kinds
    unsigned window;       // bits in a digit
    unsigned windows;      // digits in a scalar
    unsigned pass_windows; // of those, at a time
    bool tables; // every window's multiple of each point is kept, and they share their buckets
    unsigned affine_rounds; // at most; a run with few digits does fewer
    uint32_t buckets;       // of a pass
    // The sort splits a bucket's number into a bin and its `fine_bits` low bits.
    unsigned fine_bits;
    uint32_t bins, tile;
    size_t entries; // the most that a pass can have, padding included
    size_t kept_bytes, scratch_bytes;
} msm_shape;

// What is left of a card's free memory once its allocator and the kernels' code have had theirs.
size_t gpu_usable_bytes(size_t free_bytes);

// The quickest shape within the room, with tables only if the options require_to_start. If there is
// none, it gives false and the one with the least scratch space.
bool msm_shape_fit(msm_shape *shape, const msm_problem *problem, const msm_room *room);

// Whether the options ask for tables, or leave it open and there are enough points to repay them.
bool msm_wants_tables(const msm_problem *problem);

// Fills in what the options leave open, within their room or else `usable_bytes`.
status msm_shape_choose(msm_shape *shape, const msm_problem *problem, size_t usable_bytes,
                        reason *why);

// The best shape for only `count` scalars of a piece, within the space of a pass of `whole`.
msm_shape msm_shape_narrow(const msm_shape *whole, const msm_problem *problem, size_t count);

size_t msm_shape_pieces(const msm_shape *shape, size_t count);
size_t msm_shape_passes(const msm_shape *shape);
// The most that the sort's first pass can fill.
size_t msm_shape_tiles(const msm_shape *shape);

// The affine rounds that pay for this many nonzero digits.
unsigned msm_affine_rounds(size_t digits, size_t buckets);

END_C
