// Multi-scalar multiplication, as a table that a curve or the CUDA module fills for each group.
#pragma once

#include <stddef.h>

#include "base/readings.h"
#include "base/status.h"
#include "ec/group.h"

enum {
    MSM_AUTO = -1,
    MSM_WINDOW_MIN = 4,
    MSM_WINDOW_MAX = 22,
    MSM_AFFINE_ROUNDS_MAX = 5,
    MSM_LOG_MAX = 27,
};

// What a caller who has planned a GPU's memory grants to one MSM.
typedef struct {
    size_t kept_bytes; // for points, wires and tables that stay there; the rest is streamed
    size_t scratch_bytes;
    void *scratch; // that the caller may use between runs, or NULL for the MSM to allocate its own
} msm_room;

// Only `wires` and `encoded` change the result.
typedef struct {
    // Each of these may be MSM_AUTO.
    int window;        // bits in a signed digit
    int tables;        // GPU: whether to keep each point's multiple for every window
    int affine_rounds; // GPU: how often batched affine additions halve the buckets' lists
    int memory_mib;    // GPU: use no more than this, and stream the points if they do not fit
                       // CPU: decode no more than this at a time

    // Each of these may be zero.
    msm_room room;  // GPU: in place of `memory_mib` and what is free
    size_t threads; // CPU: use no more than this
    // Ones are summed apart, zeros dropped, and an automatic window is chosen for what is left.
    // The CPU always does so.
    bool split;
    bool resident;         // the scalars will already be in the processor's own memory
    const uint32_t *wires; // point i takes scalar wires[i]; needs `split` and `resident`
    bool encoded;          // the points are as ec/encoding.h says, and are decoded as they are read
} msm_options;

#define MSM_AUTOMATIC                                                                              \
    { MSM_AUTO, MSM_AUTO, MSM_AUTO, MSM_AUTO }

// Points are as ec/group.h says, lie in the group of order r, and may repeat or cancel. Scalars are
// plain. A plan owns its scratch space, so `run` allocates nothing.
typedef struct {
    // `points` and `wires` must outlive the plan. `count` may be 0.
    status (*open)(void **plan, const void *points, size_t count, const msm_options *options,
                   reason *why);
    // Puts one scalar a point where `run` will read them. They must stay as they are until then.
    status (*load)(void *plan, const scalar *scalars, reason *why);
    // Writes the sum, as one point in host memory. Adds nanoseconds to `phases`.
    status (*run)(void *plan, void *sum, readings *phases, reason *why);
    // Stops after the split, which the plan must have: `sum` is of the points whose scalar is one,
    // and `wide` counts the finite points whose scalar is neither that nor zero.
    status (*sum_ones)(void *plan, void *sum, size_t *wide, readings *phases, reason *why);
    // What the plan chose and holds: its window, the size of its tables, and so on.
    void (*describe)(const void *plan, readings *facts);
    void (*close)(void *plan);
} msm_table;

static inline status msm_validate(size_t count, const msm_options *options, reason *why) {
    CHECK(!options->wires || (options->split && options->resident));
    if (count > (size_t)1 << MSM_LOG_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "an MSM has at most 2^%d points", MSM_LOG_MAX);
    if (options->window != MSM_AUTO &&
        (options->window < MSM_WINDOW_MIN || options->window > MSM_WINDOW_MAX))
        return FAIL(why, STATUS_BAD_INPUT, "an MSM's window is %d to %d bits", MSM_WINDOW_MIN,
                    MSM_WINDOW_MAX);
    if (options->affine_rounds < MSM_AUTO || options->affine_rounds > MSM_AFFINE_ROUNDS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "an MSM has at most %d affine rounds",
                    MSM_AFFINE_ROUNDS_MAX);
    return STATUS_OK;
}
