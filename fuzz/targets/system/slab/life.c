// A program's life in phases: its threads build, free, resize and exit, and its timer ticks. What
// must always hold is checked after each.
#include "targets/system/slab/rig.h"

enum { THREADS = 3, SLOTS = 4096, PHASES = 48 };

static slab_heap *threads[THREADS];
static size_t sizes[SLOTS]; // or 0
static void *freed[SLOTS];  // since the last allocation

static void put(size_t slot, char *block, size_t size) {
    block[0] = block[size - 1] = (char)slot;
    blocks[slot] = block;
    sizes[slot] = size;
}

static void build(slab_heap *own, size_t first, rng *generator) {
    const uint32_t least = 16U << rng_below(generator, 18),
                   spread = rng_below(generator, 2) * least;
    size_t left = (size_t)MIB << rng_below(generator, 5);
    memset(freed, 0, sizeof freed);
    for (size_t slot = first; slot < min_size(first + SLOTS / 2, SLOTS) && left > 0; slot++) {
        const size_t size = least + rng_below(generator, spread + 1);
        if (sizes[slot] && slot % 16)
            continue;
        const bool is_zeroed = !sizes[slot] && slot % 8 == 0;
        char *block = sizes[slot] ? slab_resize(own, blocks[slot], size)
                      : is_zeroed ? slab_allocate_zeroed(own, size)
                                  : slab_allocate(own, size);
        CHECK(!is_zeroed || (block[0] == 0 && memcmp(block, block + 1, size - 1) == 0));
        put(slot, block, size);
        left = excess_over(left, size);
    }
}

// With no heap, it is a thread that only frees.
static void demolish(slab_heap *own, size_t first, size_t one_kept_in) {
    const size_t idle = slab_measure(pool).idle;
    for (size_t slot = first; slot < SLOTS; slot++) {
        if (!sizes[slot] || (slot + 1) % one_kept_in == 0)
            continue;
        freed[slot] = map_kind(&pool->map, blocks[slot]) == KIND_HUGE ? NULL : blocks[slot];
        slab_free_slowly(pool, own, blocks[slot]);
        sizes[slot] = 0;
    }
    CHECK(pool_has_timer(pool) || pool_bytes() <= LARGE_BYTES ||
          slab_measure(pool).idle <= max_size(idle, IDLE_BYTES));
}

static void check_idle_units(void) {
    for (const area *home = pool->map.lowest; home; home = home->higher)
        for (size_t unit = 0; (unit = bits_find(home->idle, unit, AREA_UNITS, true)) < AREA_UNITS;
             unit++)
            CHECK(is_poisoned(home->start + unit * UNIT_BYTES) &&
                  is_poisoned(home->start + (unit + 1) * UNIT_BYTES - 1));
}

static void check_blocks(void) {
    check_idle_units();
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const char *block = blocks[slot];
        CHECK(!sizes[slot] || (block[0] == (char)slot && block[sizes[slot] - 1] == (char)slot));
        // Addresses that have gone back may be anyone's next.
        if (freed[slot] && HAVE_ASAN)
            CHECK(is_poisoned(freed[slot]) == !slab_is_foreign(pool, freed[slot]));
        if (freed[slot] && slot % 32 == 0 && !is_resident(freed[slot]))
            CHECK(advice_for(freed[slot]) != ADVISED_HUGE);
    }
    const slab_accounts counts = slab_audit(pool);
    size_t stashed = 0, spare = 0;
    for (const slab_heap *each = pool->heaps; each; each = each->next) {
        CHECK(each->stash.units * UNIT_BYTES <= (pool->switches.timer ? LARGE_BYTES : MIB));
        CHECK(each->spare_bytes <= each->slab_units * UNIT_BYTES + CLASS_COUNT * 512 * KIB);
        stashed += stash_units(each);
        spare += each->spare_bytes;
    }
    FIGURES("a pool", pool->mapped_extents, pool->used_units, pool->idle_units, pool->huge_bytes,
            pool_timer(pool), counts.carved, counts.cached, counts.remote, stashed, spare);
}

static void take_phase(slab_heap **own, rng *generator) {
    const uint32_t kind = rng_below(generator, 16), first = rng_below(generator, SLOTS) / 2;
    if (kind < 6) {
        build(*own, first, generator);
    } else if (kind < 10) {
        demolish(one_in(generator, 8) ? NULL : *own, first, 2U << rng_below(generator, 10));
    } else if (kind < 14) {
        for (uint32_t ticks = kind - 9; ticks > 0 && pool_has_timer(pool); ticks--)
            pool->timer = slab_tick(pool) ? TIMER_RUNNING : TIMER_OFF;
    } else if (kind == 14) {
        heap_release(*own);
        *own = NULL;
    } else {
        slab_trim(pool, *own);
        CHECK(slab_audit(pool).cached == 0 && slab_measure(pool).idle == 0);
    }
}

void live_in_phases(rng *generator) {
    const uint32_t count = 1 + rng_below(generator, THREADS);
    open_timed_pool(!one_in(generator, 4));
    threads[0] = heap;
    for (size_t phase = 0; phase < PHASES; phase++) {
        slab_heap **own = &threads[rng_below(generator, count)];
        *own = *own ? *own : heap_acquire(pool);
        take_phase(own, generator);
        check_blocks();
    }
    demolish(NULL, 0, SIZE_MAX);
    slab_trim(pool, NULL);
    check_blocks();
    CHECK(pool->mapped_extents == 0 && pool->huge_blocks == 0);
    for (const slab_heap *each = pool->heaps; each; each = each->next)
        CHECK(each->spare_bytes == 0);
}
