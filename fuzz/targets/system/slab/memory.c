// What slab takes from the kernel and gives back, and what its switches change.
#include "targets/system/slab/rig.h"

static size_t block_bytes;

static void open_scene(slab_switches switches, rng *generator) {
    open_pool(switches);
    block_bytes = 2560 + 512 * rng_below(generator, 4);
}

static void build(slab_heap *owner) {
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = memset(slab_allocate(owner, block_bytes), 7, block_bytes);
    CHECK(pool->mapped_extents * EXTENT_BYTES <= BLOCKS * block_bytes * 3 / 2);
}

// An odd stride visits each block once, and a large one scatters them.
static void free_all(slab_heap *freer, size_t stride) {
    for (size_t i = 0; i < BLOCKS; i++)
        slab_free(freer, blocks[i * stride % BLOCKS]);
}

void return_bursts(rng *generator) {
    slab_switches switches = SLAB_DEFAULTS;
    switches.timer = !one_in(generator, 3);
    open_scene(switches, generator);
    build(heap);
    free_all(heap, 1);
    CHECK(!pool_has_timer(pool) && resident_bytes() <= 14 * MIB);
    for (int burst = 0; burst < 2; burst++) {
        build(heap);
        free_all(heap, 1);
    }
    if (!switches.timer) {
        CHECK(resident_bytes() <= 14 * MIB);
        return;
    }
    // Bursts that repeat keep their memory until they stop.
    CHECK(slab_tick(pool) && resident_bytes() >= BLOCKS * block_bytes);
    tick_until_done();
    CHECK(resident_bytes() <= 6 * MIB);
    build(heap);
    free_all(heap, 40503);
    tick_until_done();
    CHECK(slab_audit(pool).carved == 0 && resident_bytes() <= 6 * MIB);
}

// A survivor keeps only its own pages.
void keep_survivors(rng *generator) {
    enum { ONE_IN = 32 };
    open_scene(SLAB_DEFAULTS, generator);
    build(heap);
    for (size_t i = 0; i < BLOCKS; i++)
        if (i % ONE_IN)
            slab_free(heap, blocks[i]);
    tick_until_done();
    CHECK(resident_bytes() <= BLOCKS / ONE_IN * 2 * page_size() + (size_t)4 * MIB);
    CHECK(pool->idle_units < EXTENT_UNITS);
    for (size_t i = 0; i < BLOCKS; i += ONE_IN)
        CHECK(((char *)blocks[i])[0] == 7 && ((char *)blocks[i])[block_bytes - 1] == 7);
    // Where used and idle units alternate, a zeroed block is still all zeros.
    for (size_t size = 100000; size < (size_t)8 * MIB; size *= 3) {
        char *block = slab_allocate_zeroed(heap, size);
        CHECK(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
        slab_free(heap, memset(block, 7, size));
    }
}

void share_among_threads(rng *generator) {
    open_scene(SLAB_DEFAULTS, generator);
    size_t live = 0;
    for (int thread = 0; thread < 100; thread++) {
        slab_heap *own = heap_acquire(pool);
        for (size_t size_class = 1; size_class <= 40; size_class++) {
            slab_allocate(own, class_size(size_class));
            live += class_size(size_class);
        }
    }
    CHECK(pool->used_units * UNIT_BYTES <= live + live / 4 && slab_measure(pool).in_use == live);
    // The blocks of a thread that sleeps are reused.
    open_scene(SLAB_DEFAULTS, generator);
    build(heap);
    for (int turn = 0; turn < 3; turn++) {
        slab_heap *next = heap_acquire(pool);
        free_all(next, turn % 2 ? 1 : 40503);
        build(next);
    }
    CHECK(resident_bytes() <= BLOCKS * block_bytes * 5 / 4);
    // So is the room in its slabs, where a few blocks keep those from going back.
    open_scene(SLAB_DEFAULTS, generator);
    build(heap);
    slab_heap *next = heap_acquire(pool);
    for (size_t i = 0; i < BLOCKS; i++)
        if (i % 20)
            slab_free(next, blocks[i]);
    build(next);
    CHECK(resident_bytes() <= BLOCKS * block_bytes * 5 / 4);
    heap_release(heap);
    CHECK(heap_acquire(pool) == heap);
}

static void check_sizes(rng *generator) {
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++) {
        const class_shape shape = pool->shapes[size_class];
        const size_t bytes = (size_t)shape.units * UNIT_BYTES,
                     least = class_size(size_class - 1) + 1;
        CHECK(class_of_size(least) == size_class && class_of_size(shape.size) == size_class);
        CHECK(shape.first_units <= shape.units && bytes % shape.size <= bytes / 16);
        CHECK(shape.size < least + max_size(16, least / 4));
        // A block stays where it is until it would be less than half used.
        void *block = slab_allocate(heap, least);
        CHECK(slab_usable_size(pool, block) == shape.size);
        CHECK(slab_resize(heap, block, shape.size) == block);
        CHECK(slab_resize(heap, block, shape.size / 2) == block);
        CHECK((slab_resize(heap, block, shape.size / 2 - 1) == block) == (size_class == 1));
    }
    for (size_t units = 1; units <= STASH_UNITS_MAX; units++) {
        const size_t rounded = stash_round(units);
        CHECK(units <= rounded && rounded <= units + units / 8 &&
              stash_bin_units(stash_bin(rounded)) == rounded);
    }
    // One that grows a little at a time is seldom copied.
    size_t moves = 0;
    char *block = slab_allocate(heap, 1);
    for (size_t size = 1; size < (size_t)32 * MIB;
         size += size / 16 + 1 + rng_below(generator, 8)) {
        char *grown = slab_resize(heap, block, size);
        moves += grown != block;
        CHECK(grown == block || size > MIB || slab_usable_size(pool, grown) >= size + size / 2);
        block = grown;
        CHECK(slab_usable_size(pool, block) <= 2 * size + 16 + (size > MIB ? EXTENT_BYTES : 0));
    }
    CHECK(moves < 40);
}

static void check_run(void) {
    const size_t before = slab_measure(pool).in_use;
    char *run = slab_allocate(heap, 100000);
    CHECK(slab_resize(heap, run, 40 * MIB) == run);
    for (size_t at = 0; at < (size_t)40 * MIB; at += MIB)
        CHECK((advice_for(run + at) == ADVISED_HUGE) ==
              (pool->switches.huge_pages && run + at >= pool->map.first_extent + 2 * MIB));
    CHECK(slab_resize(heap, run, MIB) == run);
    CHECK(slab_measure(pool).in_use == before + MIB);
    CHECK(slab_is_foreign(pool, &run) && slab_is_foreign(pool, run + AREA_BYTES / 2));
    slab_free(heap, run);
    CHECK(!slab_is_foreign(pool, run));
}

void obey_switches(rng *generator) {
    slab_switches switches = SLAB_DEFAULTS;
    switches.huge_pages = one_in(generator, 2);
    switches.direct_refill = rng_next(generator);
    open_scene(switches, generator);
    // Only a refill that is not direct writes to the blocks.
    for (size_t size_class = 1; size_class <= 20; size_class++)
        CHECK((*(void **)slab_allocate(heap, class_size(size_class)) == NULL) ==
              (switches.direct_refill >> size_class & 1));
    check_run();
    char *huge = slab_allocate(heap, pool_run_max(pool) + 1);
    CHECK((advice_for(huge) == ADVISED_HUGE) == switches.huge_pages);
    slab_free(heap, huge);
    check_sizes(generator);

    // A busy class's cache grows to its limit, and no further.
    switches.cache = 1 + rng_below(generator, CACHE_MAX);
    open_scene(switches, generator);
    size_t most = 0;
    for (size_t turn = 0; turn < 8; turn++) {
        take_blocks(heap, 2 * CACHE_MAX, 256);
        for (size_t i = 0; i < 2 * CACHE_MAX; i++) {
            slab_free(heap, blocks[i]);
            most = max_size(most, cached_blocks(heap, 256));
        }
    }
    CHECK(most == switches.cache);

    switches.cache = 0;
    switches.drain = 1 + rng_below(generator, 32);
    open_scene(switches, generator);
    for (size_t i = 0; i <= switches.drain; i++)
        blocks[i] = slab_allocate(heap, 100);
    for (size_t i = 0; i < switches.drain; i++) {
        slab_free_slowly(pool, NULL, blocks[i]);
        slab_free(heap, slab_allocate(heap, 100));
        CHECK(slab_audit(pool).remote == (i + 1) % switches.drain);
    }
}
