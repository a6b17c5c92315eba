// slab, the allocator, over explicit heaps. A heap serves one thread at a time; any heap of the
// pool may free any block. Blocks are aligned to 16. Lack of memory gives NULL, and errno is the
// caller's business.
#pragma once

#include <string.h>

#include "alloc/heap/cache.h"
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
// Whether the address is in none of the pool's memory. The functions above do not take such a one.
bool slab_is_foreign(slab_pool *pool, const void *address);
// Aborts unless `block` starts a block of a slab, and is not known to be free.
void slab_check_live(slab_pool *pool, slab_heap *heap, const void *block);

// The fast paths. They take the pool apart from the heap so that its address can be a constant, and
// give false to leave the call to the functions above.

static ALWAYS_INLINE size_t slab_class_of(const slab_pool *pool, size_t size) {
    return pool->classes[(size + BLOCK_MIN - 1) / BLOCK_MIN];
}

static ALWAYS_INLINE bool slab_try_allocate(slab_pool *pool, slab_heap *heap, void **block,
                                            size_t size) {
    if (UNLIKELY(size > SMALL_MAX) || !cache_pop(heap, block, slab_class_of(pool, size)))
        return false;
    unpoison(*block, size);
    return true;
}

static ALWAYS_INLINE void slab_cache(slab_pool *pool, slab_heap *heap, void *block, size_t kind,
                                     void **place) {
    if (CHECKED)
        slab_check_live(pool, heap, block);
    poison(block, class_size(kind));
    cache_push(heap, kind, place, block);
}

// A large block is mostly in its owner's processor cache, and costs less to send back than to pull
// over. Kept here, it would also leave its owner to take fresh memory.
static ALWAYS_INLINE bool slab_goes_home(slab_pool *pool, const slab_heap *heap, const void *block,
                                         size_t size_class) {
    if (LIKELY(size_class <= RELAXED(pool->last_adopted_class)))
        return false;
    const slab_heap *owner = slab_of(pool, block)->owner;
    return owner != heap && owner != RELAXED(pool->commons);
}

static ALWAYS_INLINE bool slab_try_cache(slab_pool *pool, slab_heap *heap, void *block,
                                         size_t kind) {
    void **place;
    if (!cache_has_room(heap, &place, kind) || slab_goes_home(pool, heap, block, kind))
        return false;
    slab_cache(pool, heap, block, kind, place);
    return true;
}

static ALWAYS_INLINE bool slab_try_free(slab_pool *pool, slab_heap *heap, void *block) {
    size_t kind;
    return map_near_kind(&pool->map, &kind, block) && slab_try_cache(pool, heap, block, kind);
}

// Zero unless the block is near and has a class.
static ALWAYS_INLINE size_t slab_near_small_size(const slab_pool *pool, const void *block) {
    size_t kind;
    return map_near_kind(&pool->map, &kind, block) ? pool->shapes[kind].size : 0;
}

static ALWAYS_INLINE bool slab_still_fits(size_t usable, size_t size) {
    return size <= usable && (size >= usable / 2 || usable == BLOCK_MIN);
}

// A block that grows by less than doubling is likely to grow again, so it gets room for that.
static ALWAYS_INLINE size_t slab_room_to_grow(size_t usable, size_t size) {
    return size > usable && size < 2 * usable ? size + size / 2 : size;
}

static ALWAYS_INLINE bool slab_try_resize(slab_pool *pool, slab_heap *heap, void **resized,
                                          void *block, size_t size) {
    size_t kind, usable;
    void **place;
    if (size == 0 || !map_near_kind(&pool->map, &kind, block))
        return false;
    *resized = block;
    if (slab_still_fits(usable = pool->shapes[kind].size, size)) {
        poison(block, usable);
        unpoison(block, size);
        return true;
    }
    if (!cache_has_room(heap, &place, kind) ||
        !slab_try_allocate(pool, heap, resized, slab_room_to_grow(usable, size)))
        return false;
    poison((char *)*resized + size, slab_room_to_grow(usable, size) - size);
    unpoison(block, usable);
    memcpy(*resized, block, min_size(size, usable));
    slab_cache(pool, heap, block, kind, RELAXED(heap->top[kind]));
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
