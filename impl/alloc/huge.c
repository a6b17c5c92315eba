#include "alloc/huge.h"

#include <string.h>

#include "base/check.h"

enum { BLOCK_OFFSET_MIN = 64 };
static const size_t SIZE_LIMIT = (size_t)1 << 60;

static huge_header *header_of(const void *block) {
    return (huge_header *)block - 1;
}

// A block spans at least a unit, so no two of them start in the same one.
static size_t mapping_bytes(size_t offset, size_t size) {
    return align_up(offset + max_size(size, UNIT_BYTES), UNIT_BYTES);
}

static huge_header remove_spare(slab_pool *pool, size_t at) {
    huge_header spare = pool->spare_huge[at];
    memmove(&pool->spare_huge[at], &pool->spare_huge[at + 1],
            (--pool->spare_huge_count - at) * sizeof spare);
    return spare;
}

// The smallest spare mapping that is enough without wasting most of itself, or else the largest
// that is too small, grown: either way its pages need not be faulted in again.
static huge_header take_spare(slab_pool *pool, size_t bytes) {
    size_t best = SPARE_HUGE_MAX, least_misfit = SIZE_MAX;
    for (size_t i = 0; i < pool->spare_huge_count; i++) {
        size_t has = pool->spare_huge[i].bytes,
               misfit = has >= bytes ? has - bytes : 2 * bytes - has;
        if (has / 2 <= bytes && misfit < least_misfit) {
            best = i;
            least_misfit = misfit;
        }
    }
    if (best == SPARE_HUGE_MAX)
        return (huge_header){0};
    huge_header spare = pool->spare_huge[best];
    if (spare.bytes < bytes)
        spare = (huge_header){pool->source->remap(spare.mapping, spare.bytes, bytes), bytes};
    if (spare.mapping)
        remove_spare(pool, best);
    return spare;
}

// The lock is held, and a leaf is reserved.
static void *place_block(slab_pool *pool, huge_header header, size_t offset) {
    char *block = header.mapping + offset;
    *header_of(block) = header;
    map_cover(&pool->map, block);
    *map_entry(&pool->map, block) = KIND_HUGE;
    return block;
}

void *huge_allocate(slab_pool *pool, size_t size, size_t alignment, bool zeroed) {
    if (size > SIZE_LIMIT || alignment > SIZE_LIMIT)
        return NULL;
    size_t offset = max_size(alignment, BLOCK_OFFSET_MIN), bytes = mapping_bytes(offset, size);
    void *block = NULL;
    pool_lock(pool);
    if (map_reserve(&pool->map, pool->source)) {
        // Fresh pages are zeros that cost nothing until they are used.
        huge_header header =
            zeroed || offset > BLOCK_OFFSET_MIN ? (huge_header){0} : take_spare(pool, bytes);
        if (!header.mapping)
            header = (huge_header){pool->source->map(bytes, alignment), bytes};
        if (header.mapping)
            block = place_block(pool, header, offset);
    }
    pool_unlock(pool);
    return block;
}

size_t huge_usable_size(const void *block) {
    const huge_header *header = header_of(block);
    return (size_t)(header->mapping + header->bytes - (const char *)block);
}

void huge_free(slab_pool *pool, void *block) {
    huge_header header = *header_of(block), dropped[SPARE_HUGE_MAX + 1];
    size_t dropped_count = 0, spare_bytes = header.bytes, allowed = 2 * pool->switches.idle_bytes;
    ASSERT(header.mapping < (char *)block && huge_usable_size(block) < header.bytes);
    pool_lock(pool);
    *map_entry(&pool->map, block) = KIND_NONE;
    if (header.bytes > allowed) {
        dropped[dropped_count++] = header;
    } else {
        for (size_t i = 0; i < pool->spare_huge_count; i++)
            spare_bytes += pool->spare_huge[i].bytes;
        while (pool->spare_huge_count == SPARE_HUGE_MAX || spare_bytes > allowed) {
            dropped[dropped_count] = remove_spare(pool, 0);
            spare_bytes -= dropped[dropped_count++].bytes;
        }
        pool->spare_huge[pool->spare_huge_count++] = header;
    }
    pool_unlock(pool);
    // Freeing many pages is slow, so other threads are not kept waiting for it.
    for (size_t i = 0; i < dropped_count; i++)
        pool->source->unmap(dropped[i].mapping, dropped[i].bytes);
}

void *huge_resize(slab_pool *pool, void *block, size_t size) {
    if (size > SIZE_LIMIT)
        return NULL;
    huge_header header = *header_of(block);
    size_t offset = (size_t)((char *)block - header.mapping), bytes = mapping_bytes(offset, size);
    void *resized = NULL;
    pool_lock(pool);
    char *moved = map_reserve(&pool->map, pool->source)
                      ? pool->source->remap(header.mapping, header.bytes, bytes)
                      : NULL;
    if (moved) {
        *map_entry(&pool->map, block) = KIND_NONE;
        resized = place_block(pool, (huge_header){moved, bytes}, offset);
    }
    pool_unlock(pool);
    return resized;
}
