// Sends each call to a size class, a run of units or a mapping of its own.
#include "alloc/slab.h"

#include "alloc/heap/mail.h"
#include "alloc/heap/stash.h"
#include "alloc/pool/huge.h"
#include "alloc/tidy.h"

static void *allocate_small(slab_heap *heap, size_t size, size_t alignment) {
    // Slabs start on a unit, so a class whose size is a multiple of the alignment has it.
    size_t size_class = slab_class_of(heap->pool, max_size(size, alignment));
    while (heap->pool->shapes[size_class].size & (alignment - 1))
        size_class++;
    void *block;
    return cache_pop(heap, &block, size_class) ? block : cache_refill(heap, size_class);
}

static size_t run_units(size_t size) {
    return stash_round(divide_up(max_size(size, 1), UNIT_BYTES));
}

static void mark_run(slab_pool *pool, void *start, size_t units) {
    map_set(&pool->map, start, 1, units ? KIND_RUN : KIND_NONE, (unit_entry){.units = units});
}

static void *allocate_run(slab_heap *heap, size_t size, size_t alignment, bool zeroed) {
    size_t units = run_units(size);
    heap_hold(heap);
    mail_attend(heap, true);
    char *start = alignment > UNIT_BYTES ? pool_take(heap->pool, units, alignment, zeroed)
                  : zeroed               ? stash_take_zeroed(heap, units)
                                         : stash_take(heap, units);
    if (start) {
        mark_run(heap->pool, start, units);
        heap_count_held(heap, units * UNIT_BYTES);
    }
    heap_let_go(heap);
    return start;
}

static void free_run(slab_pool *pool, slab_heap *heap, char *start, size_t units) {
    mark_run(pool, start, 0);
    if (!heap) {
        pool->heapless_bytes += units * UNIT_BYTES;
        pool_give(pool, start, units);
        return;
    }
    heap_hold(heap);
    heap_count_held(heap, -(units * UNIT_BYTES));
    stash_give(heap, start, units);
    heap_let_go(heap);
}

static void *try_allocate(slab_heap *heap, size_t size, size_t alignment, bool zeroed) {
    bool is_small = size <= SMALL_MAX && alignment <= UNIT_BYTES;
    if (!is_small && (size > pool_run_max(heap->pool) || alignment > EXTENT_BYTES))
        return huge_allocate(heap->pool, size, alignment);
    void *block = is_small ? allocate_small(heap, size, alignment)
                           : allocate_run(heap, size, alignment, zeroed);
    if (block)
        unpoison(block, size);
    return block && zeroed && is_small ? memset(block, 0, size) : block;
}

static void *allocate(slab_heap *heap, size_t size, size_t alignment, bool zeroed) {
    void *block = try_allocate(heap, size, alignment, zeroed);
    if (LIKELY(block))
        return block;
    // What is cached or idle may be just what is missing.
    slab_trim(heap->pool, heap);
    return try_allocate(heap, size, alignment, zeroed);
}

void *slab_allocate_aligned(slab_heap *heap, size_t size, size_t alignment) {
    return allocate(heap, size, alignment, false);
}

void *slab_allocate_zeroed(slab_heap *heap, size_t size) {
    return allocate(heap, size, BLOCK_MIN, true);
}

void slab_check_live(slab_pool *pool, slab_heap *heap, const void *block) {
    const slab *home = slab_of(pool, block);
    size_t index = slab_index(home, block), size_class = home->size_class;
    CHECK(index < home->blocks && block == home->start + index * class_size(size_class) &&
          "a freed pointer is inside a block");
    if (!heap)
        return;
    heap_hold(heap);
    CHECK((home->owner != heap || !(home->free[index / 64] >> index % 64 & 1)) &&
          "a block was freed twice");
    // With no early exit, so that the search is vectorised.
    size_t copies = 0;
    for (void **cached = heap->floor[size_class], **top = heap->top[size_class]; cached < top;
         cached++)
        copies += *cached == block;
    CHECK(copies == 0 && "a block was freed twice");
    heap_let_go(heap);
}

bool slab_is_foreign(slab_pool *pool, const void *address) {
    size_t kind = map_kind(&pool->map, address);
    if (LIKELY(kind != KIND_NONE))
        return kind == KIND_HUGE && huge_usable_size(pool, address) == 0;
    const area *home = map_area(&pool->map, address);
    return !home || home->extents[unit_of(address) / EXTENT_UNITS] == EXTENT_UNMAPPED;
}

static ALWAYS_INLINE size_t kind_of(slab_pool *pool, const void *block) {
    size_t kind;
    if (!map_near_kind(&pool->map, &kind, block))
        kind = map_kind(&pool->map, block);
    CHECK(kind != KIND_NONE && "a pointer is not from this allocator, or was freed");
    return kind;
}

static ALWAYS_INLINE size_t block_size(slab_pool *pool, const void *block, size_t kind) {
    if (LIKELY(kind < CLASS_COUNT))
        return pool->shapes[kind].size;
    size_t size = kind == KIND_HUGE ? huge_usable_size(pool, block)
                  : (uintptr_t)block % UNIT_BYTES
                      ? 0
                      : map_entry(&pool->map, block)->units * UNIT_BYTES;
    CHECK(size > 0 && "a pointer is inside a block");
    return size;
}

static void send_home(slab_pool *pool, slab_heap *heap, void *block) {
    if (heap)
        heap_hold(heap);
    mail_return(pool, heap, &block, 1);
    if (heap)
        heap_let_go(heap);
}

void slab_free_slowly(slab_pool *pool, slab_heap *heap, void *block) {
    if (!block)
        return;
    size_t kind = kind_of(pool, block), size = block_size(pool, block, kind);
    if (kind == KIND_HUGE) {
        huge_free(pool, block);
        return;
    }
    if (heap && slab_try_cache(pool, heap, block, kind))
        return;
    if (CHECKED && kind != KIND_RUN)
        slab_check_live(pool, heap, block);
    poison(block, size);
    if (kind == KIND_RUN)
        free_run(pool, heap, block, size / UNIT_BYTES);
    else if (heap && !slab_goes_home(pool, heap, block, kind))
        cache_overflow(heap, kind, block);
    else
        send_home(pool, heap, block);
}

size_t slab_usable_size(slab_pool *pool, const void *block) {
    size_t kind = kind_of(pool, block), size = block_size(pool, block, kind);
    if (kind != KIND_HUGE)
        unpoison(block, size);
    return size;
}

static bool resize_run(slab_heap *heap, char *start, size_t units, size_t size) {
    slab_pool *pool = heap->pool;
    if (size <= SMALL_MAX || size > pool_run_max(pool))
        return false;
    size_t wanted = run_units(size);
    if (wanted > units && !pool_extend(pool, start + units * UNIT_BYTES, wanted - units))
        return false;
    if (wanted < units) {
        poison(start + wanted * UNIT_BYTES, (units - wanted) * UNIT_BYTES);
        pool_give(pool, start + wanted * UNIT_BYTES, units - wanted);
    }
    mark_run(pool, start, wanted);
    heap_hold(heap);
    heap_count_held(heap, (wanted - units) * UNIT_BYTES);
    heap_let_go(heap);
    return true;
}

// Gives NULL if the block must be copied.
static void *resize_in_place(slab_heap *heap, void *block, size_t kind, size_t usable,
                             size_t size) {
    slab_pool *pool = heap->pool;
    bool fits = slab_still_fits(usable, size);
    if (kind == KIND_HUGE)
        return fits ? block : size >= EXTENT_BYTES ? huge_resize(pool, block, size) : NULL;
    if (!fits && !(kind == KIND_RUN && resize_run(heap, block, usable / UNIT_BYTES, size)))
        return NULL;
    if (HAVE_ASAN)
        poison(block, block_size(pool, block, kind));
    unpoison(block, size);
    return block;
}

// A large block that grows gets a mapping, unless the program is known to reuse much memory.
static void *place_to_grow(slab_heap *heap, size_t usable, size_t size) {
    slab_pool *pool = heap->pool;
    if (size >= pool->switches.idle_bytes && !pool_has_timer(pool))
        return huge_allocate(pool, size, BLOCK_MIN);
    size_t room = slab_room_to_grow(usable, size);
    void *roomy = room > size && room <= pool_run_max(pool) ? slab_allocate(heap, room) : NULL;
    if (roomy)
        poison((char *)roomy + size, room - size);
    return roomy;
}

void *slab_resize(slab_heap *heap, void *block, size_t size) {
    size_t kind = kind_of(heap->pool, block), usable = block_size(heap->pool, block, kind);
    void *resized;
    if (slab_try_resize(heap->pool, heap, &resized, block, size) ||
        (resized = resize_in_place(heap, block, kind, usable, size)))
        return resized;
    if (size > usable)
        resized = place_to_grow(heap, usable, size);
    if (!resized && !(resized = slab_allocate(heap, size))) {
        if (size > usable)
            return NULL;
        unpoison(block, size);
        return block;
    }
    if (kind != KIND_HUGE)
        unpoison(block, usable);
    memcpy(resized, block, min_size(size, usable));
    slab_free(heap, block);
    return resized;
}
