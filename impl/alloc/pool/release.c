#include "alloc/pool/release.h"

#include "alloc/pool/crowding.h"
#include "base/poison.h"

// The most that goes back while other threads wait for the lock, unless it was freed at one go.
enum { STEP_UNITS = 8 * EXTENT_UNITS };

static size_t idle_limit(const slab_pool *pool) {
    return pool->switches.idle_bytes / UNIT_BYTES;
}

static void forget_idle(slab_pool *pool, area *home, size_t extent) {
    size_t idle = count_in_extent(home->idle, extent);
    bits_assign(home->idle, extent * EXTENT_UNITS, (extent + 1) * EXTENT_UNITS, false);
    home->idle_units -= idle;
    pool->idle_units -= idle;
}

static void note_size(slab_pool *pool) {
    bool is_large = pool->used_units + pool->idle_units > 2 * idle_limit(pool);
    if (is_large != RELAXED(pool->is_large))
        atomic_store_explicit(&pool->is_large, is_large, memory_order_relaxed);
}

static bool is_done(const slab_pool *pool, size_t units_to_keep) {
    return units_to_keep > 0 && pool->idle_units <= units_to_keep;
}

// With nothing to keep, even extents that were never used go.
static void unmap_free_extents(slab_pool *pool, size_t units_to_keep) {
    for (area *home = pool->map.highest; home; home = home->lower) {
        for (size_t end = AREA_EXTENTS; end > 0 &&
                                        free_units_longest(&home->free) >= EXTENT_UNITS &&
                                        !is_done(pool, units_to_keep);) {
            size_t first = end;
            while (first > 0 && home->extents[first - 1] != EXTENT_UNMAPPED &&
                   count_in_extent(home->free.bits, first - 1) == EXTENT_UNITS &&
                   !is_done(pool, units_to_keep)) {
                forget_idle(pool, home, --first);
                home->extents[first] = EXTENT_UNMAPPED;
            }
            if (first < end) {
                free_units_assign(&home->free, first * EXTENT_UNITS, end * EXTENT_UNITS, false);
                home->mapped_extents -= end - first;
                pool->mapped_extents -= end - first;
                unpoison(home->start + first * EXTENT_BYTES, (end - first) * EXTENT_BYTES);
                pool->source->unmap(home->start + first * EXTENT_BYTES,
                                    (end - first) * EXTENT_BYTES);
            }
            end = excess_over(first, 1);
        }
    }
}

static void mark_holed(slab_pool *pool, area *home, size_t extent) {
    if (home->extents[extent] != EXTENT_HOLED)
        pool->source->avoid_huge(home->start + extent * EXTENT_BYTES, EXTENT_BYTES);
    home->extents[extent] = EXTENT_HOLED;
}

static void clear_range(slab_pool *pool, char *start, size_t bytes) {
    unpoison(start, bytes);
    pool->source->clear(start, bytes);
    poison(start, bytes);
}

// Every free unit goes, since under a huge page those that were never used hold memory too.
static void punch_extent(slab_pool *pool, area *home, size_t extent) {
    mark_holed(pool, home, extent);
    forget_idle(pool, home, extent);
    for (size_t unit = extent * EXTENT_UNITS, end = unit + EXTENT_UNITS; unit < end;) {
        size_t first = bits_find(home->free.bits, unit, end, true);
        unit = bits_find(home->free.bits, first, end, false);
        if (first < unit)
            clear_range(pool, home->start + first * UNIT_BYTES, (unit - first) * UNIT_BYTES);
    }
}

static void release(slab_pool *pool, size_t units_to_keep) {
    unmap_free_extents(pool, units_to_keep);
    for (area *home = pool->map.highest; home; home = home->lower)
        for (size_t extent = AREA_EXTENTS;
             extent-- > 0 && home->idle_units > 0 && pool->idle_units > units_to_keep;)
            if (count_in_extent(home->idle, extent) > 0)
                punch_extent(pool, home, extent);
    note_size(pool);
}

void pool_after_fresh_units(slab_pool *pool, area *home, size_t first, size_t end) {
    crowding_count(pool, end - first);
    for (size_t extent = first / EXTENT_UNITS; extent * EXTENT_UNITS < end; extent++) {
        if (home->extents[extent] == EXTENT_HOLED && pool->switches.huge_pages &&
            count_in_extent(home->free.bits, extent) == 0) {
            pool->source->prefer_huge(home->start + extent * EXTENT_BYTES, EXTENT_BYTES);
            home->extents[extent] = EXTENT_MAPPED;
        }
    }
    // Idle memory that is of no use must not add much to the peak.
    size_t peak = max_size(pool->peak_units, pool->used_units),
           allowed = peak + peak / 4 + idle_limit(pool) - pool->used_units;
    if (pool->idle_units > allowed)
        unmap_free_extents(pool, max_size(allowed, 1));
    note_size(pool);
}

void pool_count_released(slab_pool *pool, size_t units) {
    pool->released_units += units;
    if (pool->released_units > pool->peak_units + 2 * idle_limit(pool))
        pool_want_timer(pool);
}

void pool_limit_idle(slab_pool *pool) {
    size_t before = pool->idle_units, limit = idle_limit(pool);
    if (before <= limit || pool_has_timer(pool) || !RELAXED(pool->is_large))
        return;
    // Down to half, so that a program at the limit does not call the kernel on every free.
    if (pool_timer(pool) == TIMER_REFUSED) {
        release(pool, limit / 2);
        return;
    }
    unmap_free_extents(pool, limit / 2);
    note_size(pool);
    pool_count_released(pool, before - pool->idle_units);
    // Breaking up huge pages costs more, so that waits to see whether the memory is wanted again.
    if (pool->idle_units > limit)
        pool_want_timer(pool);
}

bool pool_release(slab_pool *pool, size_t units_to_keep) {
    pool_lock(pool);
    bool any = pool->idle_units > units_to_keep;
    for (size_t steps = pool->idle_units / STEP_UNITS;
         steps > 0 && pool->idle_units > units_to_keep + STEP_UNITS; steps--) {
        release(pool, pool->idle_units - STEP_UNITS);
        pool_unlock(pool);
        pool_lock(pool);
    }
    release(pool, units_to_keep);
    pool_unlock(pool);
    return any;
}

// They have lost their huge pages already, so nothing is gained by keeping their idle units.
static void punch_holed_extents(slab_pool *pool) {
    for (area *home = pool->map.lowest; home; home = home->higher)
        for (size_t extent = 0; extent < AREA_EXTENTS && home->idle_units > 0; extent++)
            if (home->extents[extent] == EXTENT_HOLED && count_in_extent(home->idle, extent) > 0)
                punch_extent(pool, home, extent);
}

bool pool_tick(slab_pool *pool) {
    pool_lock(pool);
    size_t taken = pool->taken_units[0] + pool->taken_units[1];
    pool->taken_units[1] = pool->taken_units[0];
    pool->taken_units[0] = pool->released_units = 0;
    if (taken == 0)
        pool->peak_units = pool->used_units;
    pool_unlock(pool);
    pool_release(pool, max_size(taken, idle_limit(pool) / 2));
    if (taken == 0) {
        pool_lock(pool);
        punch_holed_extents(pool);
        pool_unlock(pool);
    }
    return taken > idle_limit(pool) / 2;
}

void pool_punch(slab_pool *pool, char *start, size_t bytes) {
    area *home = map_area(&pool->map, start);
    pool_lock(pool);
    mark_holed(pool, home, unit_of(start) / EXTENT_UNITS);
    mark_holed(pool, home, unit_of(start + bytes - 1) / EXTENT_UNITS);
    pool_unlock(pool);
    clear_range(pool, start, bytes);
}
