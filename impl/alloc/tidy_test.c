// What slab keeps and gives back. Ticks are made by hand, so nothing here depends on time.
#include "alloc/tidy.h"

#include <sys/mman.h>

#include "alloc/audit.h"
#include "alloc/slab.h"
#include "base/testing.h"

enum { MIB = 1 << 20, BLOCKS = 1 << 16, SIZE = 1000 };

static slab_pool *pool;
static slab_heap *heap;
static void *blocks[BLOCKS];

static void open_pool(void) {
    pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &kernel_pages, SLAB_DEFAULTS);
    heap = heap_acquire(pool);
}

TestSuite(slab_memory, .init = open_pool);

static size_t resident_bytes(void) {
    size_t pages = 0;
    for (const area *home = pool->map.lowest; home; home = home->higher) {
        for (size_t extent = 0; extent < AREA_EXTENTS; extent++) {
            unsigned char resident[EXTENT_BYTES / 4096] = {0};
            if (home->extents[extent] != EXTENT_UNMAPPED)
                cr_assert_eq(mincore(home->start + extent * EXTENT_BYTES, EXTENT_BYTES, resident),
                             0);
            for (size_t page = 0; page < COUNT_OF(resident); page++)
                pages += resident[page] & 1;
        }
    }
    return pages * page_size();
}

static void build(slab_heap *owner) {
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = memset(slab_allocate(owner, SIZE), 7, SIZE);
}

// An odd stride visits each block once, and a large one scatters them.
static void free_all(slab_heap *freer, size_t stride) {
    for (size_t i = 0; i < BLOCKS; i++)
        slab_free(freer, blocks[i * stride % BLOCKS]);
}

static void tick_until_done(void) {
    cr_assert_eq(pool->timer, TIMER_WANTED);
    pool->timer = TIMER_RUNNING;
    for (int ticks = 1; slab_tick(pool); ticks++)
        cr_assert_lt(ticks, 3);
}

Test(slab_memory, a_burst_freed_in_order_goes_back_with_no_timer) {
    build(heap);
    free_all(heap, 1);
    cr_assert_eq(pool->timer, TIMER_OFF);
    cr_assert_leq(resident_bytes(), 14 * MIB);
}

Test(slab_memory, the_timer_takes_the_cached_blocks_that_pin_a_scattered_burst) {
    build(heap);
    free_all(heap, 40503);
    cr_assert_gt(slab_audit(pool).cached, 0);
    tick_until_done();
    cr_assert_eq(slab_audit(pool).carved, 0);
    cr_assert_leq(resident_bytes(), 6 * MIB);
    slab_free(heap, slab_allocate(heap, SIZE));
    cr_assert_eq(slab_audit(pool).in_use, 0);
}

Test(slab_memory, bursts_that_repeat_keep_their_memory_until_they_stop) {
    for (int burst = 0; burst < 3; burst++) {
        build(heap);
        free_all(heap, 1);
    }
    cr_assert(slab_tick(pool));
    cr_assert_geq(resident_bytes(), BLOCKS * SIZE);
    tick_until_done();
    cr_assert_leq(resident_bytes(), 6 * MIB);
}

Test(slab_memory, without_the_timer_nothing_waits) {
    pool->timer = TIMER_REFUSED;
    for (int burst = 0; burst < 3; burst++) {
        build(heap);
        free_all(heap, 1);
        cr_assert_leq(resident_bytes(), 14 * MIB);
    }
    cr_assert_eq(pool->timer, TIMER_REFUSED);
}

Test(slab_memory, the_blocks_of_a_thread_that_sleeps_are_reused) {
    build(heap);
    for (int turn = 0; turn < 4; turn++) {
        slab_heap *next = heap_acquire(pool);
        free_all(next, turn % 2 ? 1 : 40503);
        build(next);
    }
    cr_assert_leq(resident_bytes(), BLOCKS * SIZE * 5 / 4);
}

Test(slab_memory, a_survivor_keeps_only_its_page) {
    enum { ONE_IN = 64 };
    build(heap);
    for (size_t i = 0; i < BLOCKS; i++)
        if (i % ONE_IN)
            slab_free(heap, blocks[i]);
    tick_until_done();
    cr_assert_leq(resident_bytes(), BLOCKS / ONE_IN * page_size() + (size_t)4 * MIB);
    cr_assert_lt(pool->idle_units, EXTENT_UNITS, "idle memory was kept in broken huge pages");
    for (size_t i = 0; i < BLOCKS; i += ONE_IN)
        cr_assert(((char *)blocks[i])[0] == 7 && ((char *)blocks[i])[SIZE - 1] == 7);
    const area *home = map_area(&pool->map, blocks[BLOCKS / 2]);
    cr_assert_eq(home->extents[unit_of(blocks[BLOCKS / 2]) / EXTENT_UNITS], EXTENT_HOLED);
}

Test(slab_memory, threads_that_hold_one_block_of_each_size_share_slabs) {
    size_t live = 0;
    for (int thread = 0; thread < 100; thread++) {
        slab_heap *own = heap_acquire(pool);
        for (size_t size_class = 1; size_class <= 40; size_class++) {
            memset(slab_allocate(own, class_size(size_class)), 7, class_size(size_class));
            live += class_size(size_class);
        }
    }
    cr_assert_leq(pool->used_units * UNIT_BYTES, live + live / 4);
}

Test(slab_memory, a_heap_in_use_is_left_alone) {
    slab_free(heap, slab_allocate(heap, SIZE));
    heap_hold(heap);
    slab_trim(pool, NULL);
    cr_assert_gt(slab_audit(pool).cached, 0);
    heap_let_go(heap);
    slab_trim(pool, NULL);
    cr_assert_eq(pool->mapped_extents, 0);
}
