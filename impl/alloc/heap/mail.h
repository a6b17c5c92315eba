// How blocks get back to their slabs. Those of a heap whose owner is at work go by message. If the
// messages pile up, the sender collects them itself, and the heap counts as unattended until its
// owner next asks for memory.
#pragma once

#include "alloc/heap/heap.h"

// A heap's `remote_load` is never less than what is in its list. The upper half counts blocks. The
// lower counts, roughly, the units that they may be keeping from the pool.
static inline uint64_t mail_load(size_t blocks, size_t size) {
    return (uint64_t)blocks << 32 | (1 + blocks * size / UNIT_BYTES);
}

// The blocks are of one class. The caller holds or visits `heap`, unless that is NULL.
void mail_return(slab_pool *pool, slab_heap *heap, void *const *blocks, size_t count);

// For these two the caller holds or visits the heap.
void mail_collect(slab_heap *heap);
// The owner is about to take memory. It collects if enough has come, or if it `must`.
void mail_attend(slab_heap *heap, bool must);

// For after leaving a heap, as messages may have come meanwhile.
void mail_collect_unattended(slab_heap *heap);
