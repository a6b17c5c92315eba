#include "alloc/pool/crowding.h"

// With fewer threads, or longer turns, the clearing that is wasted costs less than small pages.
enum { THREADS_MIN = 4, TURN_UNITS_MAX = EXTENT_UNITS / 8, TURNS_MIN = 8 };
// Each copies 2 MiB.
enum { COLLAPSES_A_TICK = 64 };

void crowding_count(slab_pool *pool, size_t units) {
    pool->since_growth.units += units;
    pool->since_growth.turns += !pthread_equal(pool->since_growth.taker, pthread_self());
    pool->since_growth.taker = pthread_self();
}

bool crowding_expected(const slab_pool *pool) {
    size_t turns = pool->since_growth.turns;
    return pool->switches.huge_pages && pool_timer(pool) != TIMER_REFUSED &&
           RELAXED(pool->threads) >= THREADS_MIN && turns >= TURNS_MIN &&
           pool->since_growth.units <= turns * TURN_UNITS_MAX;
}

void crowding_note_growth(slab_pool *pool) {
    pool->since_growth.turns = pool->since_growth.units = 0;
    pool->has_grown = true;
}

static bool is_ripe(const area *home, size_t extent) {
    return home->extents[extent] == EXTENT_CROWDED &&
           count_in_extent(home->free.bits, extent) <= EXTENT_UNITS / 4;
}

bool crowding_tick(slab_pool *pool) {
    char *ripe[COLLAPSES_A_TICK];
    size_t count = 0;
    pool_lock(pool);
    bool has_grown = pool->has_grown;
    pool->has_grown = false;
    for (area *home = pool->map.lowest; home && !has_grown; home = home->higher) {
        for (size_t extent = 0; extent < AREA_EXTENTS && count < COUNT_OF(ripe); extent++) {
            if (!is_ripe(home, extent))
                continue;
            home->extents[extent] = EXTENT_MAPPED;
            ripe[count] = home->start + extent * EXTENT_BYTES;
            pool->source->prefer_huge(ripe[count++], EXTENT_BYTES);
        }
    }
    pool_unlock(pool);
    for (size_t i = 0; i < count; i++)
        pool->source->collapse(ripe[i], EXTENT_BYTES);
    return has_grown || count == COUNT_OF(ripe);
}
