// One thread's caches and slabs. A cache takes any small block of its class, whoever owns it, so
// `free` mostly asks about ownership only when a cache overflows.
//
// The thread holds its heap during each slow path. In between, another thread may visit it, to take
// back memory that would otherwise wait for an owner that has gone to sleep.
#pragma once

#include "alloc/pool/pool.h"
#include "base/list.h"

// A slab's record. Free blocks are bits here, so neither handing a block out nor taking it back
// touches the block. While any block is out, the fields up to `units` are fixed.
struct slab {
    _Alignas(64) list_node node; // in its owner's list for its shelf
    slab_heap *owner;
    char *start;
    uint32_t reciprocal;
    uint16_t blocks;
    uint8_t size_class, units;
    uint8_t shelf;
    uint16_t free_blocks;
    uint16_t moves_at;        // the number of free blocks at which it leaves its shelf
    uint16_t words_with_free; // bit w is set when free[w] is not zero
    uint64_t free[SLAB_BLOCKS_MAX / 64];
};

// Blocks are taken from the first shelf that has any, so that sparse slabs can empty. A punched
// slab is a sparse one whose free pages have gone back to the kernel. A full slab is on no shelf.
enum { SHELF_PARTIAL, SHELF_SPARSE, SHELF_PUNCHED, SHELVES, SHELF_NONE = SHELVES };

// Written into one freed block, this returns up to 64 to their owner: those whose bits are set in
// that block's own word of the slab's bitmap.
typedef struct remote_frees {
    struct remote_frees *next;
    uint64_t bits;
} remote_frees;

typedef struct {
    list_node *shelves[SHELVES];
    void **stack;        // its cache's place
    uint32_t slabs;      // that the heap owns
    uint16_t capacity;   // of the cache; zero until it is used, and after the timer has emptied it
    uint16_t batch;      // of the last refill
    uint8_t trips;       // slow paths, counted until the class is found busy
    uint8_t quiet_ticks; // since it was last used
    bool is_hot;         // a cold class has a tiny cache, and borrows its blocks from the commons
    bool overflowed;     // in the last slow path
} heap_class;

enum { STASH_UNITS_MAX = 128, STASH_BINS = 41 };

// Spans of units that the heap has emptied and is likely to want again. They save it the pool's
// lock, and stay in its core's cache.
typedef struct {
    char *bins[STASH_BINS];
    size_t units, limit; // of those in the bins
    char *reserve;       // taken from the pool ahead of need
    size_t reserve_units;
    size_t given_units; // to the pool, and not yet taken again
    uint8_t quiet_ticks;
} heap_stash;

enum { COLD_CAPACITY = 8 };

struct slab_heap {
    // Each kind's cache is the stack [floor, top), with room up to limit. Only the owner moves a
    // top.
    _Atomic(void **) top[KIND_COUNT], floor[KIND_COUNT], limit[KIND_COUNT];

    atomic_uint lock;
    slab_pool *pool;
    slab_heap *next, *next_orphan;
    atomic_size_t held_bytes; // of the blocks that it took, less those that it returned; it wraps
    size_t slab_units;        // that it owns
    size_t spare_bytes;       // its sparse slabs, and its caches' room beyond their first
    list_node *record_pages;  // those with room for a slab's record
    void **unused_stacks;
    heap_class classes[CLASS_COUNT];
    heap_stash stash;

    _Alignas(64) _Atomic(remote_frees *) remote;
    _Atomic uint64_t remote_load; // see mail.h
    atomic_bool is_unattended;    // so whoever frees its blocks visits it, and sends no message
    _Atomic uint64_t thread_id;   // see preload/lost_heaps.h

    _Alignas(64) void *cold_stacks[CLASS_COUNT][COLD_CAPACITY];
    void *stacks[];
};

// An orphan or a new heap, or NULL. A heap lives as long as its pool.
slab_heap *heap_acquire(slab_pool *pool);
// Leaves it for another thread.
void heap_release(slab_heap *heap);

// For its owner. Holds may nest, and wait only for a visitor to leave.
void heap_hold(slab_heap *heap);
void heap_let_go(slab_heap *heap);

// For any other thread. It never waits, so a heap that a fork caught in use is merely left alone.
bool heap_try_visit(slab_heap *heap);
void heap_end_visit(slab_heap *heap);
// Whether a visitor is keeping the owner waiting.
bool heap_is_awaited(const slab_heap *heap);

// For whoever has the heap. Negative amounts wrap.
static inline void heap_count_held(slab_heap *heap, size_t bytes) {
    atomic_store_explicit(&heap->held_bytes, RELAXED(heap->held_bytes) + bytes,
                          memory_order_relaxed);
}

static ALWAYS_INLINE slab *slab_of(slab_pool *pool, const void *block) {
    return map_entry(&pool->map, block)->slab;
}

// Exact at a block's start, where the error is below offset / 2^32.
static ALWAYS_INLINE size_t slab_index(const slab *home, const void *block) {
    return (uint64_t)((const char *)block - home->start) * home->reciprocal >> 32;
}
