#include "alloc/pool/crowding.h"

#include "alloc/audit.h"
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "base/testing.h"

enum { THREADS = 4, TURNS = 2000, SMALL_TURN = 16 << 10 };

static slab_pool *pool;
static size_t preferred_bytes, collapsed_bytes, turn_bytes;
static atomic_size_t turn;

static void count_preferred(void *start, size_t bytes) {
    preferred_bytes += start ? bytes : 0;
}

static void count_collapsed(void *start, size_t bytes) {
    collapsed_bytes += bytes;
    kernel_pages.collapse(start, bytes);
}

static void *take_turns(void *first) {
    slab_heap *heap = heap_acquire(pool);
    for (size_t own = (size_t)first; own * turn_bytes < (size_t)TURNS * SMALL_TURN;
         own += THREADS) {
        while (turn != own)
            sched_yield();
        slab_allocate(heap, turn_bytes);
        turn++;
    }
    return NULL;
}

// Gives the share of the pool for which huge pages were asked at once.
static double grow_by_turns(size_t bytes, slab_switches switches) {
    static page_source counting;
    counting = kernel_pages;
    counting.prefer_huge = count_preferred;
    counting.collapse = count_collapsed;
    pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &counting, switches);
    turn = preferred_bytes = collapsed_bytes = 0;
    turn_bytes = bytes;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, take_turns, (void *)i), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return (double)preferred_bytes / (double)(pool->mapped_extents * EXTENT_BYTES);
}

Test(crowding, short_turns_get_huge_pages_once_the_pool_has_stopped_growing) {
    cr_assert_lt(grow_by_turns(SMALL_TURN, SLAB_DEFAULTS), 0.2);
    cr_assert(slab_tick(pool));
    cr_assert_eq(collapsed_bytes, 0);
    slab_tick(pool);
    cr_assert_gt(collapsed_bytes, 0.7 * TURNS * SMALL_TURN);
    cr_assert_leq(collapsed_bytes, pool->used_units * UNIT_BYTES, "unused memory was filled in");
    size_t once = collapsed_bytes;
    slab_tick(pool);
    cr_assert_eq(collapsed_bytes, once);
    slab_audit(pool);
}

Test(crowding, long_turns_and_pools_with_no_timer_get_them_at_once) {
    cr_assert_gt(grow_by_turns(1 << 20, SLAB_DEFAULTS), 0.9);
    slab_switches switches = SLAB_DEFAULTS;
    switches.timer = false;
    cr_assert_gt(grow_by_turns(SMALL_TURN, switches), 0.9);
}

Test(crowding, none_are_asked_for_when_they_are_off) {
    slab_switches switches = SLAB_DEFAULTS;
    switches.huge_pages = false;
    grow_by_turns(SMALL_TURN, switches);
    slab_tick(pool);
    slab_tick(pool);
    cr_assert_eq(preferred_bytes + collapsed_bytes, 0);
}
