// Sends each call to a size class, a run of units or a mapping of its own.
#include "alloc/slab.h"

#include <string.h>

#include "alloc/huge.h"

static void *allocate_small(slab_heap *heap, size_t size, size_t alignment) {
    // Slabs start on a unit, so a class whose size is a multiple of the alignment has it.
    unsigned size_class = class_of_size(max_size(size, alignment));
    while (alignment > BLOCK_MIN && class_size(size_class) & (alignment - 1))
        size_class++;
    void *block;
    if (!slab_pop(heap, &block, size_class, size) && (block = heap_refill(heap, size_class)))
        unpoison(block, size);
    return block;
}

static void *allocate_run(slab_pool *pool, size_t size) {
    slab *run = pool_take_units(pool, (unsigned)divide_up(size, UNIT_BYTES), KIND_RUN, true);
    if (run)
        unpoison(run->start, size);
    return run ? run->start : NULL;
}

static void *try_allocate(slab_heap *heap, size_t size, size_t alignment, bool zeroed) {
    if (size > RUN_MAX || alignment > UNIT_BYTES)
        return huge_allocate(heap->pool, size, alignment, zeroed);
    void *block =
        size > SMALL_MAX ? allocate_run(heap->pool, size) : allocate_small(heap, size, alignment);
    return block && zeroed ? memset(block, 0, size) : block;
}

static void *allocate(slab_heap *heap, size_t size, size_t alignment, bool zeroed) {
    void *block = try_allocate(heap, size, alignment, zeroed);
    if (LIKELY(block))
        return block;
    // What is cached or idle may be just what is missing.
    heap_tidy(heap);
    heap_tidy_orphans(heap->pool);
    pool_trim(heap->pool);
    return try_allocate(heap, size, alignment, zeroed);
}

void *slab_allocate_aligned(slab_heap *heap, size_t size, size_t alignment) {
    return allocate(heap, size, alignment, false);
}

void *slab_allocate_zeroed(slab_heap *heap, size_t size) {
    void *block;
    return slab_try_allocate(heap->pool, heap, &block, size)
               ? memset(block, 0, size)
               : allocate(heap, size, BLOCK_MIN, true);
}

void slab_check_live(const slab_heap *heap, const void *block, unsigned size_class) {
    const slab *home = slab_of(block);
    unsigned index = slab_index(home, block);
    CHECK(index < home->blocks && block == home->start + index * class_size(size_class) &&
          "a freed pointer is inside a block");
    CHECK((home->owner != heap || !(home->free[index / 64] >> index % 64 & 1)) &&
          "a block was freed twice");
    for (void **cached = heap ? heap->floor[size_class] : NULL;
         heap && cached < heap->top[size_class]; cached++)
        CHECK(*cached != block && "a block was freed twice");
}

static unsigned kind_of(slab_pool *pool, const void *block) {
    unsigned kind = (unsigned)map_kind(&pool->map, block);
    CHECK(kind != KIND_NONE && "a pointer is not from this allocator, or was freed");
    return kind;
}

static size_t block_size(const void *block, unsigned kind) {
    if (kind == KIND_HUGE)
        return huge_usable_size(block);
    return kind == KIND_RUN ? (size_t)slab_of(block)->units * UNIT_BYTES : class_size(kind);
}

void slab_free_slowly(slab_pool *pool, slab_heap *heap, void *block) {
    if (!block)
        return;
    unsigned kind = kind_of(pool, block);
    if (kind == KIND_HUGE) {
        huge_free(pool, block);
        return;
    }
    if (CHECKED && kind != KIND_RUN)
        slab_check_live(heap, block, kind);
    poison(block, block_size(block, kind));
    if (kind == KIND_RUN) {
        CHECK(block == slab_of(block)->start && "a freed pointer is inside a block");
        pool_give_units(pool, slab_of(block));
    } else if (heap) {
        heap_overflow(heap, kind, block);
    } else {
        heap_return_blocks(NULL, &block, 1);
    }
}

size_t slab_usable_size(slab_pool *pool, const void *block) {
    unsigned kind = kind_of(pool, block);
    size_t size = block_size(block, kind);
    if (kind != KIND_HUGE)
        unpoison(block, size);
    return size;
}

// Gives NULL if the block must be copied.
static void *resize_in_place(slab_pool *pool, void *block, size_t usable, size_t size) {
    unsigned kind = kind_of(pool, block);
    bool fits = size <= usable && (size >= usable / 2 || usable == BLOCK_MIN);
    if (kind == KIND_HUGE)
        return fits ? block : size > RUN_MAX ? huge_resize(pool, block, size) : NULL;
    if (!fits && !(kind == KIND_RUN && size > usable && size <= RUN_MAX &&
                   pool_extend_run(pool, slab_of(block), (unsigned)divide_up(size, UNIT_BYTES))))
        return NULL;
    poison(block, block_size(block, kind));
    unpoison(block, size);
    return block;
}

void *slab_resize(slab_heap *heap, void *block, size_t size) {
    size_t usable = slab_usable_size(heap->pool, block);
    void *resized = resize_in_place(heap->pool, block, usable, size);
    if (resized)
        return resized;
    // A block that grows by less than doubling is likely to grow again, so it gets room for that.
    bool creeping = size > usable && size < 2 * usable && size <= RUN_MAX / 2;
    resized = slab_allocate(heap, creeping ? size + size / 2 : size);
    if (resized && creeping)
        poison((char *)resized + size, size / 2);
    else if (creeping)
        resized = slab_allocate(heap, size);
    if (!resized)
        return size <= usable ? block : NULL;
    memcpy(resized, block, min_size(size, usable));
    slab_free(heap, block);
    return resized;
}
