#include "alloc/pool/pool.h"

#include <string.h>

#include "alloc/pool/growth.h"
#include "alloc/pool/release.h"
#include "base/check.h"
#include "base/poison.h"

// It is held for far less time than a sleep would take.
static void make_lock_spin(slab_pool *pool) {
    pool->lock.mutex = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

void pool_init(slab_pool *pool, const page_source *source, slab_switches switches) {
    CHECK(switches.cache <= CACHE_MAX);
    make_lock_spin(pool);
    pool->source = source;
    pool->switches = switches;
    pool->last_adopted_class = CLASS_COUNT - 1;
    pool->timer = switches.timer ? TIMER_OFF : TIMER_REFUSED;
    map_init(&pool->map, source->open_space(pool));
    for (size_t size_class = 1, step = 0; size_class < CLASS_COUNT; size_class++) {
        size_t end = class_size(size_class) / BLOCK_MIN + 1;
        pool->shapes[size_class] = shape_of_class((unsigned)size_class);
        memset(pool->classes + step, (int)size_class, end - step);
        step = end;
    }
}

// The records of what is free may be half changed, so everything counts as used. Live blocks stay
// valid, since their entries in the map change only with their holder.
static void forget_free_units(slab_pool *pool) {
    pool->was_torn = true;
    pool->mapped_extents = pool->idle_units = 0;
    map_relink(&pool->map);
    for (area *home = pool->map.lowest; home; home = home->higher) {
        memset(&home->free, 0, sizeof home->free);
        memset(home->idle, 0, sizeof home->idle);
        home->mapped_extents = home->idle_units = 0;
        for (size_t extent = 0; extent < AREA_EXTENTS; extent++)
            home->mapped_extents += home->extents[extent] != EXTENT_UNMAPPED;
        pool->mapped_extents += home->mapped_extents;
    }
    pool->used_units = pool->mapped_extents * EXTENT_UNITS;
}

static void recover_from_fork(void *guarded, bool torn) {
    slab_pool *pool = guarded;
    make_lock_spin(pool);
    if (torn)
        forget_free_units(pool);
    // A thread that the child does not have may have been visiting any of these.
    pool->orphans = NULL;
    pool->commons = NULL;
    pool->threads = 1;
    pool->last_adopted_class = CLASS_COUNT - 1;
    pool->released_units = 0;
    if (pool_has_timer(pool))
        pool->timer = TIMER_OFF;
}

void pool_lock(slab_pool *pool) {
    fork_lock_take(&pool->lock, recover_from_fork, pool);
}

void pool_unlock(slab_pool *pool) {
    fork_lock_give(&pool->lock);
}

void pool_in_child(slab_pool *pool) {
    fork_lock_in_child(&pool->lock, recover_from_fork, pool);
}

// Gives how many of the units were idle.
static size_t claim(slab_pool *pool, area *home, size_t first, size_t end) {
    size_t idle = bits_count(home->idle, first, end);
    bits_assign(home->idle, first, end, false);
    free_units_assign(&home->free, first, end, false);
    home->idle_units -= idle;
    pool->idle_units -= idle;
    pool->used_units += end - first;
    pool->taken_units[0] += end - first;
    poison(home->start + first * UNIT_BYTES, (end - first) * UNIT_BYTES);
    if (idle < end - first)
        pool_after_fresh_units(pool, home, first, end);
    pool_note_peak(pool);
    return idle;
}

// The lowest area with such a gap, or NULL.
static area *make_room(slab_pool *pool, size_t units) {
    do {
        for (area *home = pool->map.lowest; home; home = home->higher)
            if (free_units_longest(&home->free) >= units)
                return home;
    } while (pool_grow(pool, units));
    return NULL;
}

char *pool_take(slab_pool *pool, size_t units, size_t alignment, bool zeroed) {
    size_t step = max_size(alignment / UNIT_BYTES, 1);
    pool_lock(pool);
    area *home = make_room(pool, units + step - 1);
    if (!home) {
        pool_unlock(pool);
        return NULL;
    }
    size_t first = align_up(free_units_find(&home->free, units + step - 1), step),
           end = first + units, idle_end = zeroed ? bits_find(home->idle, first, end, false) : 0,
           idle = claim(pool, home, first, end);
    pool_unlock(pool);

    char *start = home->start + first * UNIT_BYTES;
    if (zeroed) {
        unpoison(start, units * UNIT_BYTES);
        // Fresh pages are zeros that cost nothing until they are used.
        if (idle == idle_end - first)
            memset(start, 0, idle * UNIT_BYTES);
        else if (2 * idle >= units || units < EXTENT_UNITS)
            memset(start, 0, units * UNIT_BYTES);
        else
            pool->source->clear(start, units * UNIT_BYTES);
        poison(start, units * UNIT_BYTES);
    }
    return start;
}

char *pool_take_some(slab_pool *pool, size_t *units, size_t least) {
    char *start = NULL;
    pool_lock(pool);
    area *home = make_room(pool, least);
    if (home) {
        size_t first = free_units_find(&home->free, least),
               most =
                   min_size(first + max_size(*units, least), align_up(first + least, EXTENT_UNITS)),
               end = bits_find(home->free.bits, first + least, most, false);
        claim(pool, home, first, end);
        start = home->start + first * UNIT_BYTES;
        *units = end - first;
    }
    pool_unlock(pool);
    return start;
}

bool pool_extend(slab_pool *pool, char *end, size_t units) {
    area *home = map_area(&pool->map, end - 1);
    size_t first = unit_of(end - 1) + 1, stop = first + units;
    if (stop > AREA_UNITS)
        return false;
    pool_lock(pool);
    size_t gap_end = bits_find(home->free.bits, first, stop, false);
    bool room = gap_end == stop || pool_grow_at(pool, home, gap_end, stop);
    if (room)
        claim(pool, home, first, stop);
    pool_unlock(pool);
    return room;
}

void pool_give(slab_pool *pool, char *start, size_t units) {
    area *home = map_area(&pool->map, start);
    size_t first = unit_of(start);
    pool_lock(pool);
    bits_assign(home->idle, first, first + units, true);
    free_units_assign(&home->free, first, first + units, true);
    home->idle_units += units;
    pool->idle_units += units;
    pool->used_units -= units;
    pool_limit_idle(pool);
    pool_unlock(pool);
}
