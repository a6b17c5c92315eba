// How much a pool holds, in bytes. Other threads' calls may be caught half counted.
#pragma once

#include "alloc/heap/heap.h"

typedef struct {
    size_t mapped; // for slabs and runs
    size_t in_use; // the usable sizes of the live blocks there
    size_t idle;   // free, and not yet given back
    size_t huge_blocks, huge_bytes;
} slab_usage;

slab_usage slab_measure(slab_pool *pool);
