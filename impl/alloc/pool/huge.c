#include "alloc/pool/huge.h"

#include "alloc/pool/release.h"

static const size_t SIZE_LIMIT = (size_t)1 << 60;

// Whole extents, so that the kernel keeps a mapping's huge pages when it moves it. A block then
// spans at least a unit, so no two of them start in the same one.
static size_t mapping_bytes(size_t size) {
    return align_up(max_size(size, 1), size >= EXTENT_BYTES ? EXTENT_BYTES : SMALL_MAX);
}

// For these two the lock is held, and for the first an area is reserved.

static void enter_block(slab_pool *pool, const void *block, size_t bytes) {
    map_cover(&pool->map, block);
    map_set(&pool->map, block, 1, KIND_HUGE,
            (unit_entry){.extent = bytes + (uintptr_t)block % UNIT_BYTES});
    pool->huge_blocks++;
    pool->huge_bytes += bytes;
    pool_note_peak(pool);
}

static void remove_block(slab_pool *pool, const void *block, size_t bytes) {
    map_set(&pool->map, block, 1, KIND_NONE, (unit_entry){0});
    pool->huge_blocks--;
    pool->huge_bytes -= bytes;
}

void *huge_allocate(slab_pool *pool, size_t size, size_t alignment) {
    if (size > SIZE_LIMIT || alignment > SIZE_LIMIT)
        return NULL;
    size_t bytes = mapping_bytes(size);
    pool_lock(pool);
    void *block = map_reserve(&pool->map, pool->source)
                      ? pool->source->map(bytes, max_size(alignment, EXTENT_BYTES))
                      : NULL;
    if (block)
        enter_block(pool, block, bytes);
    pool_unlock(pool);
    if (block && pool->switches.huge_pages)
        pool->source->prefer_huge(block, bytes);
    return block;
}

size_t huge_usable_size(slab_pool *pool, const void *block) {
    size_t bytes = map_entry(&pool->map, block)->extent - (uintptr_t)block % UNIT_BYTES;
    return bytes % UNIT_BYTES == 0 ? bytes : 0;
}

void huge_free(slab_pool *pool, void *block) {
    size_t bytes = huge_usable_size(pool, block);
    pool_lock(pool);
    remove_block(pool, block, bytes);
    if (bytes <= pool_run_max(pool))
        pool_count_released(pool, bytes / UNIT_BYTES);
    pool_unlock(pool);
    // Freeing many pages is slow, so other threads are not kept waiting for it.
    pool->source->unmap(block, bytes);
}

void *huge_resize(slab_pool *pool, void *block, size_t size) {
    if (size > SIZE_LIMIT)
        return NULL;
    size_t old_bytes = huge_usable_size(pool, block), bytes = mapping_bytes(size);
    pool_lock(pool);
    void *moved =
        map_reserve(&pool->map, pool->source) ? pool->source->remap(block, old_bytes, bytes) : NULL;
    if (moved) {
        remove_block(pool, block, old_bytes);
        enter_block(pool, moved, bytes);
    }
    pool_unlock(pool);
    return moved;
}
