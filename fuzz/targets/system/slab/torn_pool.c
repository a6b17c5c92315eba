// A fork catches another thread inside slab's pool. The child's blocks must stay whole and apart.
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "base/pages.h"
#include "targets/system/scenes.h"

enum { BLOCKS = 32 };

static struct {
    uint8_t *start;
    size_t size;
} blocks[2 * BLOCKS];

static void take_block(slab_heap *heap, size_t i, rng *generator) {
    blocks[i].size = 1 + rng_below(generator, 16U << rng_below(generator, 14));
    CHECK(blocks[i].start = slab_allocate(heap, blocks[i].size));
    memset(blocks[i].start, (int)i, blocks[i].size);
}

static void give_block(slab_heap *heap, size_t i) {
    const uint8_t *start = blocks[i].start;
    CHECK(start[0] == i && memcmp(start, start + 1, blocks[i].size - 1) == 0);
    slab_free(heap, blocks[i].start);
}

void tear_pool(rng *generator) {
    const bool is_torn = !one_in(generator, 4);
    slab_pool *pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &kernel_pages, SLAB_DEFAULTS);
    slab_heap *heap = heap_acquire(pool);
    for (size_t i = 0; i < BLOCKS; i++)
        take_block(heap, i, generator);
    const size_t mapped_extents = pool->mapped_extents;
    CHECK(heap_acquire(pool) && heap_try_visit(pool->commons));
    pool->timer = TIMER_RUNNING;
    fork_lock_prepare(&pool->lock);
    if (is_torn) {
        pool_lock(pool);
        // It had marked everything as free, and not yet put that right.
        free_units_assign(&pool->map.lowest->free, unit_of(pool->map.first_extent),
                          unit_of(pool->map.first_extent) + EXTENT_UNITS, true);
        pool->idle_units += EXTENT_UNITS;
        pool->map.lowest = NULL;
    }
    // From here on this process stands for the child. Another handler may allocate before ours.
    pool->lock.parent = 0;
    if (one_in(generator, 2))
        slab_trim(pool, heap);
    pool_in_child(pool);
    CHECK(pool->was_torn == is_torn && pool_timer(pool) != TIMER_RUNNING && !pool->commons);
    CHECK(!is_torn || (pool->mapped_extents == mapped_extents && pool->idle_units == 0));
    for (size_t i = BLOCKS; i < COUNT_OF(blocks); i++)
        take_block(heap, i, generator);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        give_block(heap, i);
    slab_trim(pool, heap);
    CHECK(pool->idle_units == 0 && pool->used_units <= pool->mapped_extents * EXTENT_UNITS);
}
