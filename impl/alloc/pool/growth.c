#include "alloc/pool/growth.h"

#include <string.h>

#include "alloc/pool/crowding.h"

// In extents. Little is mapped ahead, since it counts against a limit on address space.
enum { STEP_MIN = 2, STEP_MAX = 16 };

static void adopt(slab_pool *pool, area *home, size_t first, size_t count) {
    char *start = home->start + first * EXTENT_BYTES;
    // A program that needs only one extent is spared the memory that a huge page rounds up to.
    size_t small = pool->mapped_extents == 0;
    bool is_crowded = crowding_expected(pool);
    crowding_note_growth(pool);
    if (pool->switches.huge_pages && count > small && !is_crowded)
        pool->source->prefer_huge(start + small * EXTENT_BYTES, (count - small) * EXTENT_BYTES);
    memset(home->extents + first, is_crowded ? EXTENT_CROWDED : EXTENT_MAPPED, count);
    free_units_assign(&home->free, first * EXTENT_UNITS, (first + count) * EXTENT_UNITS, true);
    home->mapped_extents += count;
    pool->mapped_extents += count;
}

// How many of the extents from `first` on are unmapped, up to `most`. `home` may be NULL.
static size_t unmapped_from(const area *home, size_t first, size_t most) {
    size_t count = 0;
    while (count < most && first + count < AREA_EXTENTS &&
           (!home || home->extents[first + count] == EXTENT_UNMAPPED))
        count++;
    return count;
}

static bool map_extents_at(slab_pool *pool, char *start, size_t count) {
    if (!pool->source->map_at(start, count * EXTENT_BYTES))
        return false;
    adopt(pool, map_cover(&pool->map, start), unit_of(start) / EXTENT_UNITS, count);
    return true;
}

// In the lowest near gap that has room for `least`, so that mappings join up.
static bool grow_near(slab_pool *pool, size_t least, size_t most) {
    char *end = (char *)((pool->map.near_start + NEAR_UNITS) * UNIT_BYTES);
    for (char *start = pool->map.first_extent; start < end;) {
        const area *home = map_area(&pool->map, start);
        size_t count = unmapped_from(home, unit_of(start) / EXTENT_UNITS, most);
        if (count >= least)
            return (home || map_reserve(&pool->map, pool->source)) &&
                   map_extents_at(pool, start, count);
        start += max_size(count, 1) * EXTENT_BYTES;
    }
    return false;
}

static bool grow_anywhere(slab_pool *pool, size_t count) {
    char *start = pool->source->map(count * EXTENT_BYTES, EXTENT_BYTES);
    if (!start)
        return false;
    for (size_t part; count > 0; count -= part, start += part * EXTENT_BYTES) {
        if (!map_area(&pool->map, start) && !map_reserve(&pool->map, pool->source)) {
            pool->source->unmap(start, count * EXTENT_BYTES);
            return false;
        }
        size_t first = unit_of(start) / EXTENT_UNITS;
        part = min_size(count, AREA_EXTENTS - first);
        adopt(pool, map_cover(&pool->map, start), first, part);
    }
    return true;
}

bool pool_grow(slab_pool *pool, size_t units) {
    // Each new mapping holds up every thread that is faulting pages in.
    size_t step = crowding_expected(pool) ? STEP_MAX : pool->mapped_extents / 8,
           least = divide_up(units, EXTENT_UNITS),
           most = max_size(least, min_size(max_size(step, STEP_MIN), STEP_MAX));
    return grow_near(pool, least, most) || (least < most && grow_near(pool, least, least)) ||
           grow_anywhere(pool, least);
}

bool pool_grow_at(slab_pool *pool, area *home, size_t first, size_t end) {
    size_t count = divide_up(end - first, EXTENT_UNITS);
    return unmapped_from(home, first / EXTENT_UNITS, count) == count &&
           map_extents_at(pool, home->start + first * UNIT_BYTES, count);
}
