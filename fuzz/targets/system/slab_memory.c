// What slab takes from the kernel and gives back, and what its switches change. Its timer's ticks
// are made by hand. Each scene has a process of its own.
#include <sys/mman.h>

#include "alloc/audit.h"
#include "alloc/heap/stash.h"
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "alloc/usage.h"
#include "base/pages.h"
#include "targets/system/scenes.h"

enum { MIB = 1 << 20, BLOCKS = 1 << 14 };

static slab_pool *pool;
static slab_heap *heap;
static void *blocks[BLOCKS];
static size_t block_bytes, huge_page_bytes;

static void count_huge_pages(void *start, size_t bytes) {
    (void)start;
    huge_page_bytes += bytes;
}

static void open_pool(slab_switches switches, rng *generator) {
    static page_source counting;
    counting = kernel_pages;
    counting.prefer_huge = count_huge_pages;
    pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &counting, switches);
    heap = heap_acquire(pool);
    block_bytes = 2560 + 512 * rng_below(generator, 4);
}

static size_t resident_bytes(void) {
    size_t pages = 0;
    for (const area *home = pool->map.lowest; home; home = home->higher) {
        for (size_t extent = 0; extent < AREA_EXTENTS; extent++) {
            unsigned char resident[EXTENT_BYTES / 4096] = {0};
            if (home->extents[extent] == EXTENT_UNMAPPED)
                continue;
            CHECK(mincore(home->start + extent * EXTENT_BYTES, EXTENT_BYTES, resident) == 0);
            for (size_t page = 0; page < COUNT_OF(resident); page++)
                pages += resident[page] & 1;
        }
    }
    return pages * page_size();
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

static void tick_until_done(void) {
    CHECK(pool_timer(pool) == TIMER_WANTED);
    pool->timer = TIMER_RUNNING;
    for (int ticks = 1; slab_tick(pool); ticks++)
        CHECK(ticks < 3);
    pool->timer = TIMER_OFF;
    slab_audit(pool);
}

void return_bursts(rng *generator) {
    slab_switches switches = SLAB_DEFAULTS;
    switches.timer = !one_in(generator, 3);
    open_pool(switches, generator);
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
    open_pool(SLAB_DEFAULTS, generator);
    build(heap);
    for (size_t i = 0; i < BLOCKS; i++)
        if (i % ONE_IN)
            slab_free(heap, blocks[i]);
    tick_until_done();
    CHECK(resident_bytes() <= BLOCKS / ONE_IN * 2 * page_size() + (size_t)4 * MIB);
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
    open_pool(SLAB_DEFAULTS, generator);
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
    open_pool(SLAB_DEFAULTS, generator);
    build(heap);
    for (int turn = 0; turn < 3; turn++) {
        slab_heap *next = heap_acquire(pool);
        free_all(next, turn % 2 ? 1 : 40503);
        build(next);
    }
    CHECK(resident_bytes() <= BLOCKS * block_bytes * 5 / 4);
    // So is the room in its slabs, where a few blocks keep those from going back.
    open_pool(SLAB_DEFAULTS, generator);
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
    CHECK(slab_resize(heap, run, 40 * MIB) == run && slab_resize(heap, run, MIB) == run);
    CHECK(slab_measure(pool).in_use == before + MIB);
    CHECK(slab_is_foreign(pool, &run) && slab_is_foreign(pool, run + AREA_BYTES / 2));
    slab_free(heap, run);
    CHECK(!slab_is_foreign(pool, run));
}

void obey_switches(rng *generator) {
    slab_switches switches = SLAB_DEFAULTS;
    switches.huge_pages = one_in(generator, 2);
    switches.direct_refill = rng_next(generator);
    open_pool(switches, generator);
    // Only a refill that is not direct writes to the blocks.
    for (size_t size_class = 1; size_class <= 20; size_class++)
        CHECK((*(void **)slab_allocate(heap, class_size(size_class)) == NULL) ==
              (switches.direct_refill >> size_class & 1));
    CHECK(huge_page_bytes <= EXTENT_BYTES);
    check_run();
    CHECK(switches.huge_pages ? huge_page_bytes >= 38 * MIB : huge_page_bytes == 0);
    huge_page_bytes = 0;
    slab_free(heap, slab_allocate(heap, pool_run_max(pool) + 1));
    CHECK((huge_page_bytes > pool_run_max(pool)) == switches.huge_pages);
    check_sizes(generator);

    // A busy class's cache grows to its limit, and no further.
    switches.cache = 1 + rng_below(generator, CACHE_MAX);
    open_pool(switches, generator);
    size_t most = 0;
    for (size_t turn = 0; turn < 8; turn++) {
        for (size_t i = 0; i < 2 * CACHE_MAX; i++)
            blocks[i] = slab_allocate(heap, 256);
        for (size_t i = 0; i < 2 * CACHE_MAX; i++) {
            slab_free(heap, blocks[i]);
            most = max_size(
                most, (size_t)(heap->top[class_of_size(256)] - heap->floor[class_of_size(256)]));
        }
    }
    CHECK(most == switches.cache);

    switches.cache = 0;
    switches.drain = 1 + rng_below(generator, 32);
    open_pool(switches, generator);
    for (size_t i = 0; i <= switches.drain; i++)
        blocks[i] = slab_allocate(heap, 100);
    for (size_t i = 0; i < switches.drain; i++) {
        slab_free_slowly(pool, NULL, blocks[i]);
        slab_free(heap, slab_allocate(heap, 100));
        CHECK(slab_audit(pool).remote == (i + 1) % switches.drain);
    }
}
