// slab, the allocator, over explicit heaps. A heap serves one thread at a time; any heap of the
// pool may free any block. Blocks are aligned to 16. Lack of memory gives NULL, and errno is the
// caller's business.
#pragma once

#include "alloc/heap.h"
#include "base/check.h"
#include "base/poison.h"

// `alignment` is a power of two.
void *slab_allocate_aligned(slab_heap *heap, size_t size, size_t alignment);
void *slab_allocate_zeroed(slab_heap *heap, size_t size);
// On failure the block is untouched.
__attribute__((nonnull)) void *slab_resize(slab_heap *heap, void *block, size_t size);
size_t slab_usable_size(slab_pool *pool, const void *block);

// Takes NULL for either the heap or the block. Aborts on a pointer that is not the pool's.
void slab_free_slowly(slab_pool *pool, slab_heap *heap, void *block);
// Aborts unless `block` starts a block of a slab, and is not known to be free.
void slab_check_live(const slab_heap *heap, const void *block, unsigned size_class);

// The two fast paths. They take the pool apart from the heap so that its address can be a
// constant, and give false to leave the call to the functions above.

static ALWAYS_INLINE bool slab_pop(slab_heap *heap, void **block, size_t size_class, size_t size) {
    void **top = heap->top[size_class];
    if (UNLIKELY(top == heap->floor[size_class]))
        return false;
    heap->top[size_class] = top - 1;
    *block = top[-1];
    unpoison(*block, size);
    return true;
}

static ALWAYS_INLINE bool slab_try_allocate(slab_pool *pool, slab_heap *heap, void **block,
                                            size_t size) {
    return LIKELY(size <= TABLE_MAX) &&
           slab_pop(heap, block, pool->classes[(size + BLOCK_MIN - 1) / BLOCK_MIN], size);
}

static ALWAYS_INLINE bool slab_try_free(slab_pool *pool, slab_heap *heap, void *block) {
    size_t kind = map_kind(&pool->map, block);
    void **top = heap->top[kind];
    if (UNLIKELY(top == heap->limit[kind]))
        return false;
    if (CHECKED)
        slab_check_live(heap, block, (unsigned)kind);
    poison(block, class_size((unsigned)kind));
    heap->top[kind] = top + 1;
    *top = block;
    return true;
}

static inline void *slab_allocate(slab_heap *heap, size_t size) {
    void *block;
    return slab_try_allocate(heap->pool, heap, &block, size)
               ? block
               : slab_allocate_aligned(heap, size, BLOCK_MIN);
}

static inline void slab_free(slab_heap *heap, void *block) {
    if (!slab_try_free(heap->pool, heap, block))
        slab_free_slowly(heap->pool, heap, block);
}
