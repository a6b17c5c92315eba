// A heap's way to the pool's units. The caller holds or visits the heap.
#pragma once

#include "alloc/heap/heap.h"

// The least length from `units` up that has a bin, if any has. There are eight to each doubling.
static inline size_t stash_round(size_t units) {
    return units <= 16 || units > STASH_UNITS_MAX
               ? units
               : align_up(units, (size_t)1 << (bit_length(units - 1) - 4));
}

static inline size_t stash_bin(size_t units) {
    size_t shift = excess_over(bit_length(units - 1), 4);
    return 8 * shift + (units >> shift);
}

static inline size_t stash_bin_units(size_t bin) {
    size_t shift = excess_over(bin, 9) / 8;
    return (bin - 8 * shift) << shift;
}

// A span of a length that stash_round gave, or NULL if there is no memory.
char *stash_take(slab_heap *heap, size_t units);
// The same, all zeros.
char *stash_take_zeroed(slab_heap *heap, size_t units);
// The span's kind is none again.
void stash_give(slab_heap *heap, char *span, size_t units);
void stash_empty(slab_heap *heap);

static inline size_t stash_units(const slab_heap *heap) {
    return heap->stash.units + heap->stash.reserve_units;
}
