// When threads that take fresh memory by turns get their huge pages.
#include "targets/system/slab/rig.h"

enum { THREADS = 4, TOTAL_BYTES = 32 * MIB, SHORT_TURN = 16 << 10 };

static size_t preferred_bytes, collapsed_bytes, turn_bytes;
static atomic_size_t turn;

static void count_preferred(void *start, size_t bytes) {
    preferred_bytes += start ? bytes : 0;
}

static void count_collapsed(void *start, size_t bytes) {
    collapsed_bytes += bytes;
    if (collapsed_bytes <= TOTAL_BYTES)
        kernel_pages.collapse(start, bytes);
}

static void *take_turns(void *first) {
    slab_heap *own_heap = heap_acquire(pool);
    for (size_t own = (size_t)first; own * turn_bytes < TOTAL_BYTES; own += THREADS) {
        while (turn != own)
            sched_yield();
        CHECK(slab_allocate(own_heap, turn_bytes));
        turn++;
    }
    return NULL;
}

// Gives the percentage of the pool for which huge pages were asked at once.
static size_t grow_by_turns(size_t bytes, bool has_timer, bool has_huge_pages) {
    static page_source counting;
    counting = kernel_pages;
    counting.prefer_huge = count_preferred;
    counting.collapse = count_collapsed;
    open_timed_pool(has_timer);
    pool->switches.huge_pages = has_huge_pages;
    pool->source = &counting;
    turn = preferred_bytes = collapsed_bytes = 0;
    turn_bytes = bytes;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, take_turns, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 100 * preferred_bytes / (pool->mapped_extents * EXTENT_BYTES);
}

// More than one tick should take on. The pool is one that counts.
static void collapse_many(void) {
    enum { EXTENTS = 80 };
    const char *start = slab_allocate_aligned(heap, (size_t)EXTENTS * EXTENT_BYTES, EXTENT_BYTES);
    CHECK(start);
    for (const char *at = start; at < start + (size_t)EXTENTS * EXTENT_BYTES; at += EXTENT_BYTES)
        map_area(&pool->map, at)->extents[unit_of(at) / EXTENT_UNITS] = EXTENT_CROWDED;
    collapsed_bytes = 0;
    slab_tick(pool);
    CHECK(slab_tick(pool) && collapsed_bytes < (size_t)EXTENTS * EXTENT_BYTES);
    slab_tick(pool);
    CHECK(collapsed_bytes >= (size_t)EXTENTS * EXTENT_BYTES);
}

void crowd_extents(rng *generator) {
    CHECK(grow_by_turns((size_t)SHORT_TURN << rng_below(generator, 3), true, true) < 20);
    CHECK(slab_tick(pool) && collapsed_bytes == 0);
    const size_t preferred_at_once = preferred_bytes;
    slab_tick(pool);
    const size_t collapsed = collapsed_bytes;
    CHECK(collapsed > TOTAL_BYTES * 3 / 4 && collapsed <= pool->used_units * UNIT_BYTES);
    CHECK(preferred_bytes == preferred_at_once + collapsed);
    slab_tick(pool);
    CHECK(collapsed_bytes == collapsed);
    slab_audit(pool);
    collapse_many();

    CHECK(grow_by_turns(MIB, true, true) > 90);
    CHECK(grow_by_turns(SHORT_TURN, false, true) > 90);
    grow_by_turns(SHORT_TURN, true, false);
    slab_tick(pool);
    slab_tick(pool);
    CHECK(preferred_bytes + collapsed_bytes == 0);
}
