// A heap's caches, which its owner pops and pushes with no lock.
//
// The timer can still empty one. It raises the floor to the top, makes every thread pass a memory
// barrier, and reads the top again. A pop lowers the top before it reads the floor, so either the
// timer sees the pop or the pop sees the new floor.
#pragma once

#include "alloc/heap/heap.h"

// Reached from the top's address, so that the compiler works that out only once.
static ALWAYS_INLINE void **bound_beside(const _Atomic(void **) *top, size_t bounds_offset) {
    const char *bound = (const char *)top - offsetof(slab_heap, top) + bounds_offset;
    return RELAXED(*(const _Atomic(void **) *)bound);
}

static ALWAYS_INLINE bool cache_pop(slab_heap *heap, void **block, size_t size_class) {
    _Atomic(void **) *cache = &heap->top[size_class];
    void **top = RELAXED(*cache);
    atomic_store_explicit(cache, top - 1, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (UNLIKELY(top <= bound_beside(cache, offsetof(slab_heap, floor)))) {
        atomic_store_explicit(cache, top, memory_order_release);
        return false;
    }
    *block = top[-1];
    // The place below a floor holds some address too.
    __builtin_prefetch(top[-2], 1);
    return true;
}

static ALWAYS_INLINE bool cache_has_room(const slab_heap *heap, void ***place, size_t kind) {
    *place = RELAXED(heap->top[kind]);
    return LIKELY(*place < bound_beside(&heap->top[kind], offsetof(slab_heap, limit)));
}

static ALWAYS_INLINE void cache_push(slab_heap *heap, size_t size_class, void **place,
                                     void *block) {
    *place = block;
    atomic_store_explicit(&heap->top[size_class], place + 1, memory_order_release);
}

// Whether it has blocks, or room for some. The caller holds or visits the heap.
static inline bool cache_is_in_use(const slab_heap *heap, size_t size_class) {
    return heap->classes[size_class].capacity > 0 ||
           RELAXED(heap->top[size_class]) > RELAXED(heap->floor[size_class]);
}

// How many places the hot classes' stacks need.
size_t cache_stack_places(const slab_pool *pool);
void cache_init(slab_heap *heap);

// For when a pop has failed. NULL if there is no memory.
void *cache_refill(slab_heap *heap, size_t size_class);
// For when there is no room.
void cache_overflow(slab_heap *heap, size_t size_class, void *block);
// The owner holds the heap.
void cache_empty_all(slab_heap *heap);
// A visitor empties the caches of the classes in the mask, but for those in use at that moment.
void cache_confiscate(slab_heap *heap, uint64_t classes);
