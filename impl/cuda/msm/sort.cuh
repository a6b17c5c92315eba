// Turns scalars into one list of points for each bucket. The same for every group.
#pragma once

#include "cuda/device.cuh"
#include "msm/gpu_layout.h"

// An entry is a point's index, with this bit set if the point is to be subtracted.
constexpr uint32_t ENTRY_NEGATED = 1U << 31;
constexpr uint32_t ENTRY_PADDING = UINT32_MAX;

// Bucket b's entries are [starts[b], starts[b + 1]). A digit of magnitude m goes to bucket
// m mod 2^(window - 1) of its set, so bucket 0 has the greatest weight.
struct BucketLists {
    const uint32_t *entries, *starts;
    uint32_t total, longest; // of entries, with padding
    unsigned rounds;         // every list is padded to a multiple of 2^rounds
};

// On the device, and at most a piece of them.
struct SortInput {
    const scalar *scalars;
    const uint32_t *points; // each scalar's index, or NULL if they are in order
    size_t count;
    unsigned first_window; // of the pass
};

class Sorter {
  public:
    Sorter(Device &device, const sorter_arrays &arrays, const scalar &order, bool fixed_rounds)
        : device_(device), arrays_(arrays), order_(order), fixed_rounds_(fixed_rounds) {}

    // `shape` is the one that the arrays were laid out for. The lists last until the next call.
    status sort(BucketLists *lists, const SortInput &input, const msm_shape &shape,
                readings *phases, reason *why);

    struct alignas(8) Item {
        uint32_t bucket, entry;
    };

  private:
    void lay_out(uint32_t *starts, uint32_t *counts, uint32_t count, uint32_t multiple);

    Device &device_;
    sorter_arrays arrays_;
    scalar order_;
    bool fixed_rounds_;
};
