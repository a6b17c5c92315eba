// A superslab's header and the slabs that it describes. Free blocks are bits here, so neither
// handing a block out nor taking it back touches the block.
#pragma once

#include "alloc/classes.h"
#include "base/list.h"

typedef struct slab_heap slab_heap;

enum { SLAB_WORDS = UNIT_BYTES / BLOCK_MIN / 64 };

// While any block is out, only `owner` changes a slab, and all but the first line's counts are
// fixed.
typedef struct {
    _Alignas(64) list_node node; // in its owner's list for the class, unless no block is free
    slab_heap *owner;            // NULL for a run, which is one block
    char *start;
    uint32_t reciprocal; // ceil(2^32 / block size)
    uint16_t blocks, free_blocks;
    uint8_t size_class, units;
    uint64_t words_with_free; // bit w is set when free[w] is not zero
    uint64_t free[SLAB_WORDS];
} slab;

typedef struct {
    list_node node;      // in the pool's list for its longest free run
    uint64_t free_units; // one bit each
    uint64_t idle_units; // the free ones that may still hold memory
    unsigned epoch;      // if it is not the pool's, units that are given up are never used again
    uint8_t first_unit[SUPERSLAB_UNITS]; // of the slab that each unit is in
    slab slabs[SUPERSLAB_UNITS];         // by first unit
} superslab;

_Static_assert(sizeof(superslab) <= UNIT_BYTES, "the header must fit the first unit");

static inline superslab *superslab_of(const void *address) {
    return (superslab *)((const char *)address - (uintptr_t)address % SUPERSLAB_BYTES);
}

static inline unsigned unit_of(const void *address) {
    return (unsigned)((uintptr_t)address / UNIT_BYTES % SUPERSLAB_UNITS);
}

static inline slab *slab_of(const void *block) {
    superslab *home = superslab_of(block);
    return &home->slabs[home->first_unit[unit_of(block)]];
}

// Exact at a block's start, where the error is below offset / 2^32.
static inline unsigned slab_index(const slab *home, const void *block) {
    return (unsigned)((uint64_t)((const char *)block - home->start) * home->reciprocal >> 32);
}
