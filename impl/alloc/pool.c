#include "alloc/pool.h"

#include <string.h>

#include "base/check.h"
#include "base/poison.h"

// Programs this small are spared the memory that huge pages round up to.
enum { SUPERSLABS_BEFORE_HUGE_PAGES = 2, RECLAIMED_MAX = 3 /* times idle_bytes */ };
static const uint64_t ALL_UNITS = ~UINT64_C(1);

void pool_init(slab_pool *pool, const page_source *source, slab_switches switches) {
    CHECK(switches.cache <= CACHE_MAX);
    pool->source = source;
    pool->switches = switches;
    for (size_t step = 0; step < COUNT_OF(pool->classes); step++)
        pool->classes[step] = (uint8_t)class_of_size(step * BLOCK_MIN);
}

// The lists may be half changed, so the pool starts afresh. Live blocks stay valid, since their
// slabs and their entries in the map change only with their owner.
static void recover_from_fork(void *guarded, bool torn) {
    slab_pool *pool = guarded;
    if (!torn)
        return;
    pool->epoch++;
    memset(pool->by_free_run, 0, sizeof pool->by_free_run);
    pool->superslabs = pool->used_units = pool->idle_units = pool->spare_huge_count = 0;
    pool->released_units = pool->reclaimed_units = 0;
    pool->orphans = NULL;
    pool->map.spare_leaf = NULL;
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

static uint64_t unit_mask(unsigned first, unsigned count) {
    return ((UINT64_C(1) << count) - 1) << first;
}

// The bits at which `count` set bits begin.
static uint64_t run_starts(uint64_t bits, unsigned count) {
    for (unsigned i = 1; i < count; i++)
        bits &= bits >> 1;
    return bits;
}

static void file_superslab(slab_pool *pool, superslab *home) {
    unsigned longest = 0;
    for (uint64_t bits = home->free_units; bits; bits &= bits >> 1)
        longest++;
    list_push(&pool->by_free_run[longest], &home->node);
}

static superslab *add_superslab(slab_pool *pool) {
    superslab *home = map_reserve(&pool->map, pool->source)
                          ? pool->source->map(SUPERSLAB_BYTES, SUPERSLAB_BYTES)
                          : NULL;
    if (!home)
        return NULL;
    if (++pool->superslabs > SUPERSLABS_BEFORE_HUGE_PAGES && pool->switches.huge_pages)
        pool->source->prefer_huge(home, SUPERSLAB_BYTES);
    map_cover(&pool->map, home);
    home->epoch = pool->epoch;
    home->free_units = ALL_UNITS;
    file_superslab(pool, home);
    return home;
}

static void claim_units(slab_pool *pool, superslab *home, unsigned first, unsigned count,
                        unsigned slab_first) {
    uint64_t mask = unit_mask(first, count);
    size_t resident = count_bits(home->idle_units & mask),
           reclaimed = min_size(count - resident, pool->released_units);
    pool->released_units -= reclaimed;
    pool->reclaimed_units = min_size(pool->reclaimed_units + reclaimed,
                                     RECLAIMED_MAX * (pool->switches.idle_bytes / UNIT_BYTES));
    pool->idle_units -= resident;
    pool->used_units += count;
    home->idle_units &= ~mask;
    home->free_units &= ~mask;
    memset(home->first_unit + first, (int)slab_first, count);
    list_remove(&home->node);
    file_superslab(pool, home);
}

// The fullest superslab that has room, so that emptier ones can drain and go.
static superslab *best_fit(const slab_pool *pool, unsigned units) {
    for (unsigned longest = units; longest < SUPERSLAB_UNITS; longest++)
        if (pool->by_free_run[longest])
            return (superslab *)pool->by_free_run[longest];
    return NULL;
}

slab *pool_take_units(slab_pool *pool, unsigned units, unsigned kind, bool may_grow) {
    slab *taken = NULL;
    pool_lock(pool);
    superslab *home = best_fit(pool, units);
    if (home || (may_grow && (home = add_superslab(pool)))) {
        uint64_t resident = run_starts(home->idle_units, units);
        unsigned first =
            (unsigned)__builtin_ctzll(resident ? resident : run_starts(home->free_units, units));
        claim_units(pool, home, first, units, first);
        taken = &home->slabs[first];
        taken->start = (char *)home + (size_t)first * UNIT_BYTES;
        taken->units = (uint8_t)units;
        taken->owner = NULL;
        memset(map_entry(&pool->map, taken->start), (int)kind, kind == KIND_RUN ? 1 : units);
        poison(taken->start, (size_t)units * UNIT_BYTES);
    }
    pool_unlock(pool);
    return taken;
}

bool pool_extend_run(slab_pool *pool, slab *run, unsigned units) {
    superslab *home = superslab_of(run);
    unsigned first = unit_of(run->start), end = first + run->units, more = units - run->units;
    pool_lock(pool);
    bool room = first + units <= SUPERSLAB_UNITS && (~home->free_units & unit_mask(end, more)) == 0;
    room &= home->epoch == pool->epoch;
    if (room) {
        claim_units(pool, home, end, more, first);
        run->units = (uint8_t)units;
    }
    pool_unlock(pool);
    return room;
}

static void release_idle(slab_pool *pool, superslab *home) {
    pool->idle_units -= count_bits(home->idle_units);
    pool->released_units += count_bits(home->idle_units);
    while (home->idle_units) {
        unsigned first = (unsigned)__builtin_ctzll(home->idle_units);
        unsigned count = (unsigned)__builtin_ctzll(~(home->idle_units >> first));
        char *start = (char *)home + (size_t)first * UNIT_BYTES;
        unpoison(start, (size_t)count * UNIT_BYTES);
        if (home->free_units != ALL_UNITS)
            pool->source->purge(start, (size_t)count * UNIT_BYTES);
        home->idle_units &= ~unit_mask(first, count);
    }
    if (home->free_units == ALL_UNITS) {
        list_remove(&home->node);
        pool->superslabs--;
        pool->source->unmap(home, SUPERSLAB_BYTES);
    }
}

// Emptiest superslabs first.
static void shrink_idle(slab_pool *pool, size_t units_to_keep) {
    for (unsigned longest = SUPERSLAB_UNITS - 1; longest > 0; longest--) {
        for (list_node *node = pool->by_free_run[longest], *next; node; node = next) {
            if (pool->idle_units <= units_to_keep)
                return;
            next = node->next;
            release_idle(pool, (superslab *)node);
        }
    }
}

void pool_give_units(slab_pool *pool, slab *emptied) {
    superslab *home = superslab_of(emptied);
    uint64_t mask = unit_mask(unit_of(emptied->start), emptied->units);
    pool_lock(pool);
    memset(map_entry(&pool->map, emptied->start), KIND_NONE, emptied->units);
    if (UNLIKELY(home->epoch != pool->epoch)) {
        unpoison(emptied->start, (size_t)emptied->units * UNIT_BYTES);
        pool->source->purge(emptied->start, (size_t)emptied->units * UNIT_BYTES);
        pool_unlock(pool);
        return;
    }
    pool->used_units -= emptied->units;
    pool->idle_units += emptied->units;
    home->free_units |= mask;
    home->idle_units |= mask;
    list_remove(&home->node);
    file_superslab(pool, home);
    // Down to half, so that a program at the limit does not call the kernel on every free.
    size_t allowed =
        pool->switches.idle_bytes / UNIT_BYTES + pool->reclaimed_units + pool->used_units / 8;
    if (pool->idle_units > allowed)
        shrink_idle(pool, allowed / 2);
    pool_unlock(pool);
}

bool pool_trim(slab_pool *pool) {
    pool_lock(pool);
    bool any = pool->idle_units > 0 || pool->spare_huge_count > 0;
    shrink_idle(pool, 0);
    pool->released_units = pool->reclaimed_units = 0;
    for (; pool->spare_huge_count > 0; pool->spare_huge_count--) {
        const huge_header *spare = &pool->spare_huge[pool->spare_huge_count - 1];
        pool->source->unmap(spare->mapping, spare->bytes);
    }
    pool_unlock(pool);
    return any;
}
