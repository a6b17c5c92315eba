// Where slab puts a block, and what its source of pages does.
#include <sys/mman.h>

#include "targets/system/slab/rig.h"

enum { RUN_MAX = 192 * MIB };

static size_t home_of(const void *block) {
    const size_t kind = map_kind(&pool->map, block);
    return kind < CLASS_COUNT ? 0 : kind;
}

static void place_by_size(void) {
    static const size_t cases[][3] = {{64 * KIB, 16},
                                      {1, 16 * KIB},
                                      {64 * KIB + 1, 16, KIND_RUN},
                                      {1, 32 * KIB, KIND_RUN},
                                      {1, 2 * MIB, KIND_RUN},
                                      {RUN_MAX, 16, KIND_RUN},
                                      {1, 4 * MIB, KIND_HUGE},
                                      {2 * MIB, 4 * MIB, KIND_HUGE},
                                      {RUN_MAX + 1, 16, KIND_HUGE}};
    open_timed_pool(false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t size = cases[i][0];
        char *block = slab_allocate_aligned(heap, size, cases[i][1]);
        const size_t usable = slab_usable_size(pool, block);
        CHECK(home_of(block) == cases[i][2] && usable <= size + size / 8 + 64 * KIB);
        CHECK(size < 2 * MIB || advice_for(block + usable - 1) == ADVISED_HUGE);
        slab_free(heap, block);
    }
}

// A neighbour keeps it from growing where it is.
static void *move_run(size_t size) {
    take_blocks(heap, 2, 3 * MIB);
    return slab_resize(heap, blocks[0], size);
}

static void place_resized(rng *generator) {
    open_timed_pool(true);
    char *block = move_run(6 * MIB);
    CHECK(home_of(block) == KIND_HUGE && home_of(move_run(6 * MIB - 1)) == KIND_RUN);
    CHECK(slab_resize(heap, block, 3 * MIB) == block && slab_usable_size(pool, block) == 6 * MIB);
    CHECK(home_of(block = slab_resize(heap, block, 2 * MIB)) == KIND_HUGE);
    CHECK(home_of(block = slab_resize(heap, block, MIB - 1)) == KIND_RUN);
    CHECK(slab_resize(heap, block, 64 * KIB + 1) == block && is_poisoned(block + MIB - 2));
    CHECK(home_of(slab_resize(heap, slab_allocate(heap, MIB), 64 * KIB)) == 0);
    pool->timer = TIMER_RUNNING;
    CHECK(home_of(move_run(6 * MIB)) == KIND_RUN);
    // Only a block that grows by less than doubling gets room to spare.
    const size_t size = (size_t)64 << rng_below(generator, 9);
    for (size_t i = 0; i < 8; i++) {
        block = slab_resize(heap, slab_allocate(heap, size), 2 * size - i % 2);
        CHECK(slab_usable_size(pool, block) == (i % 2 ? 3 : 2) * size);
        slab_free(heap, block);
    }
}

// As an older kernel may.
static void *remap_within_unit(void *start, size_t bytes, size_t new_bytes) {
    char *place = (char *)pages_map(new_bytes + UNIT_BYTES, UNIT_BYTES) + UNIT_BYTES / 4;
    return mremap(start, bytes, new_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place);
}

// Someone else's block may then share its first unit.
static void move_huge_block(void) {
    static page_source moving;
    moving = kernel_pages;
    moving.remap = remap_within_unit;
    open_timed_pool(true);
    pool->source = &moving;
    char *block = slab_resize(heap, move_run(6 * MIB), 8 * MIB);
    CHECK(block[0] == 7 && slab_usable_size(pool, block) == 8 * MIB);
    CHECK(!slab_is_foreign(pool, block) && slab_is_foreign(pool, block - 16));
    slab_free(heap, block);
    CHECK(slab_is_foreign(pool, block) && slab_measure(pool).huge_bytes == 0);
}

static size_t free_from(const char *start, size_t most) {
    const uint64_t *bits = pool->map.lowest->free.bits;
    size_t count = 0;
    for (size_t unit = unit_of(start); count < most && bits[unit / 64] >> unit % 64 & 1; unit++)
        count++;
    return count;
}

// Or NULL, if more must be mapped.
static char *lowest_room(size_t units) {
    char *const first = pool->map.first_extent;
    for (size_t unit = 0; unit < pool->mapped_extents * EXTENT_UNITS; unit++)
        if (free_from(first + unit * UNIT_BYTES, units) == units)
            return first + unit * UNIT_BYTES;
    return NULL;
}

static void place_lowest(rng *generator) {
    enum { SPANS = 64 };
    size_t lengths[SPANS] = {0}, top = 0;
    open_timed_pool(true);
    pool->timer = TIMER_RUNNING;
    pool->peak_units = SIZE_MAX / 2; // so that nothing goes back
    for (size_t turn = 0; turn < 16 * SPANS; turn++) {
        const size_t i = rng_below(generator, SPANS),
                     units = 1 + rng_below(generator, 1U << rng_below(generator, 8));
        if (lengths[i] > 0 && one_in(generator, 3)) {
            char *end = (char *)blocks[i] + lengths[i] * UNIT_BYTES;
            const size_t room = free_from(end, units);
            const bool fits = room == units || slab_is_foreign(pool, end + room * UNIT_BYTES);
            CHECK(pool_extend(pool, end, units) == fits);
            lengths[i] += fits ? units : 0;
        } else {
            if (lengths[i] > 0)
                pool_give(pool, blocks[i], lengths[i]);
            const size_t least = turn % 2 ? units : 1 + units / 8;
            const char *lowest = lowest_room(least);
            const size_t room = lowest ? free_from(lowest, units) : 0;
            lengths[i] = units;
            blocks[i] = turn % 2 ? pool_take(pool, units, 0, false)
                                 : pool_take_some(pool, &lengths[i], least);
            CHECK(!lowest || blocks[i] == lowest);
            CHECK(lengths[i] >= least && lengths[i] <= units);
            CHECK(lengths[i] >= room || (unit_of(blocks[i]) + lengths[i]) % EXTENT_UNITS == 0);
        }
        // Little is mapped ahead.
        top = max_size(top, unit_of(blocks[i]) + lengths[i]);
        CHECK(pool->mapped_extents * EXTENT_UNITS <= top + top / 8 + 3 * EXTENT_UNITS);
    }
}

// The kernel does not clear pages that are locked.
static void clear_range(bool is_locked, rng *generator) {
    const size_t page = page_size(), all = 12 * page,
                 first = 3 * page + rng_below(generator, 3) * page / 2,
                 end = first + rng_below(generator, 9) * page / 2 + rng_below(generator, 2);
    char *start = memset(pages_map(all, 0), 7, all);
    is_locked = is_locked && mlock2(start, all, 0) == 0;
    kernel_pages.clear(start + first, end - first);
    for (size_t at = 0; at < all; at += page)
        CHECK(is_resident(start + at) == (is_locked || at < first || at + page > end));
    for (size_t at = 0; at < all; at++)
        CHECK(start[at] == (first <= at && at < end ? 0 : 7));
    pages_unmap(start, all);
}

void place_blocks(rng *generator) {
    place_by_size();
    place_resized(generator);
    move_huge_block();
    place_lowest(generator);
    for (size_t i = 0; i < 16; i++) {
        clear_range(i % 4 == 0, generator);
        // The pool grows far from the libraries' mappings, at an address that a program may have.
        const uintptr_t here = (rng_next(generator) >> (17 + i) | 1 << 24) & -page_size(),
                        space = (uintptr_t)kernel_pages.open_space((void *)here);
        CHECK(space >= AREA_BYTES && space < (uintptr_t)1 << 47 && space % EXTENT_BYTES == 0);
        CHECK(here - space >= (uintptr_t)NEAR_AREAS * AREA_BYTES && space - here >= AREA_BYTES);
        CHECK(here < (uintptr_t)1 << 44 || (space < here && space >= here / 2));
    }
}
