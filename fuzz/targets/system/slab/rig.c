#include "targets/system/slab/rig.h"

#include <sys/mman.h>

slab_pool *pool;
slab_heap *heap;
void *blocks[BLOCKS];

void open_pool(slab_switches switches) {
    pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &kernel_pages, switches);
    heap = heap_acquire(pool);
}

void open_timed_pool(bool has_timer) {
    slab_switches switches = SLAB_DEFAULTS;
    switches.timer = has_timer;
    open_pool(switches);
}

void take_blocks(slab_heap *taker, size_t count, size_t size) {
    CHECK(count <= BLOCKS);
    for (size_t i = 0; i < count; i++) {
        char *block = blocks[i] = slab_allocate(taker, size);
        block[0] = block[size - 1] = 7;
    }
}

void free_blocks(slab_heap *freer, size_t count) {
    for (size_t i = 0; i < count; i++)
        slab_free(freer, blocks[i]);
}

size_t pool_bytes(void) {
    return (pool->used_units + pool->idle_units) * UNIT_BYTES;
}

size_t resident_bytes(void) {
    size_t pages = 0;
    for (const area *home = pool->map.lowest; home; home = home->higher) {
        for (size_t extent = 0; extent < AREA_EXTENTS; extent++) {
            unsigned char resident[EXTENT_BYTES / 4096] = {0};
            if (home->extents[extent] == EXTENT_UNMAPPED)
                continue;
            CHECK(mincore(home->start + extent * EXTENT_BYTES, EXTENT_BYTES, resident) == 0);
            for (size_t page = 0; page < COUNT_OF(resident); page++)
                pages += resident[page] & 1;
        }
    }
    return pages * page_size();
}

bool is_resident(const void *address) {
    unsigned char state;
    return mincore((void *)((uintptr_t)address & -page_size()), 1, &state) == 0 && state & 1;
}

size_t cached_blocks(const slab_heap *owner, size_t size) {
    return (size_t)(owner->top[class_of_size(size)] - owner->floor[class_of_size(size)]);
}

void tick_until_done(void) {
    CHECK(pool_timer(pool) == TIMER_WANTED);
    pool->timer = TIMER_RUNNING;
    for (int ticks = 1; slab_tick(pool); ticks++)
        CHECK(ticks < 3);
    pool->timer = TIMER_OFF;
    slab_audit(pool);
}
