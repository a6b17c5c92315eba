// One thread's caches and slabs. A cache takes any block of its class, whoever owns it, so `free`
// asks about ownership only when a cache overflows.
#pragma once

#include "alloc/pool.h"

// Written into one freed block, this returns up to 64 to their owner: those whose bits are set in
// that block's own word of the slab's bitmap.
typedef struct remote_frees {
    struct remote_frees *next;
    uint64_t bits;
} remote_frees;

typedef struct {
    list_node *slabs; // those with a free block
    unsigned batch;   // of the next refill, which grows as the class proves busy
} heap_class;

// Zeroed memory is a heap on which every fast path misses.
struct slab_heap {
    // Each kind's cache is the stack [floor, top), with room up to limit.
    void **top[KIND_COUNT], **floor[KIND_COUNT], **limit[KIND_COUNT];
    heap_class classes[CLASS_COUNT];
    slab_pool *pool;
    slab_heap *next, *next_orphan;

    _Alignas(64) _Atomic(remote_frees *) remote;
    atomic_size_t remote_count; // of blocks; never less than are in the list
    _Alignas(64) void *stacks[];
};

// An orphan or a new heap, or NULL. A heap lives as long as its pool.
slab_heap *heap_acquire(slab_pool *pool);
// Empties its caches and leaves it for another thread.
void heap_release(slab_heap *heap);
// Returns cached and remotely freed blocks to their slabs, and empty slabs to the pool.
void heap_tidy(slab_heap *heap);
// Does the same for the heaps that no thread has.
void heap_tidy_orphans(slab_pool *pool);

// For when the class's cache is empty. NULL if there is no memory.
void *heap_refill(slab_heap *heap, unsigned size_class);
// For when it is full.
void heap_overflow(slab_heap *heap, unsigned size_class, void *block);
// Returns blocks to their slabs: at once if they are `heap`'s, which may be NULL, else by message.
void heap_return_blocks(slab_heap *heap, void *const *blocks, size_t count);
