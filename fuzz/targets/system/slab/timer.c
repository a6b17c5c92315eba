// When slab must ask for its timer and must not, and when memory must still be there and be gone.
#include "targets/system/slab/rig.h"

static void make_large(void) {
    slab_allocate(heap, LARGE_BYTES + MIB);
    CHECK(!pool_has_timer(pool));
}

static void keep_small_heap(rng *generator) {
    const size_t size = (size_t)(2 * KIB) << rng_below(generator, 9);
    size_t count = 0;
    open_timed_pool(true);
    slab_heap *other = heap_acquire(pool);
    for (; pool_bytes() + 2 * size + MIB < LARGE_BYTES; count++)
        *(char *)(blocks[count] = slab_allocate(count % 2 ? heap : other, size)) = 7;
    free_blocks(heap, count);
    for (size_t i = 0; i < count; i++)
        CHECK(is_resident(blocks[i]));
    // With two threads, its size is all that the timer waits for.
    while (pool_bytes() <= LARGE_BYTES) {
        CHECK(!pool_has_timer(pool));
        slab_allocate(heap, 128 * KIB);
    }
    CHECK(pool_has_timer(pool));
}

static void scatter_idle_memory(bool has_timer, rng *generator) {
    const size_t size = (size_t)(128 * KIB) << rng_below(generator, 3),
                 count = 3 * IDLE_BYTES / size;
    open_timed_pool(has_timer);
    take_blocks(heap, count, size);
    for (size_t i = 0; i < count; i += 2) {
        slab_free(heap, blocks[i]);
        const size_t idle = slab_measure(pool).idle, freed = (i / 2 + 1) * size;
        CHECK(pool_has_timer(pool) == (has_timer && freed > IDLE_BYTES));
        CHECK(has_timer || freed <= IDLE_BYTES ? idle == freed : idle <= IDLE_BYTES && idle > MIB);
    }
    // A page that the kernel filled in again would undo it.
    size_t holes = 0;
    slab_trim(pool, heap);
    for (size_t i = 0; i < count; i += 2)
        holes += !is_resident(blocks[i]) && advice_for(blocks[i]) == ADVISED_SMALL;
    CHECK(holes == count / 2);
    for (size_t i = 0; i < count; i += 2)
        CHECK(advice_for(blocks[i]) == ADVISED_SMALL && slab_allocate(heap, size) == blocks[i]);
    for (size_t i = 0; i < count - EXTENT_BYTES / size; i++)
        CHECK(advice_for(blocks[i]) == ADVISED_HUGE);
}

static void take_again(size_t mib) {
    for (int round = 0; round < 2; round++) {
        take_blocks(heap, mib, MIB);
        free_blocks(heap, mib);
    }
}

// A thread keeps for itself what it keeps taking again, and only the timer can get that back.
static void keep_for_reuse(bool has_timer, size_t mib) {
    open_timed_pool(has_timer);
    make_large();
    take_again(mib);
    const size_t kept = stash_units(heap) * UNIT_BYTES;
    CHECK(pool_has_timer(pool) == (has_timer && mib * MIB > IDLE_BYTES));
    CHECK(has_timer ? kept == min_size(mib * MIB, LARGE_BYTES) : kept <= MIB);
    const char *zeroed = slab_allocate_zeroed(heap, MIB - 1);
    CHECK(zeroed[0] == 0 && memcmp(zeroed, zeroed + 1, MIB - 2) == 0 &&
          is_poisoned(zeroed + MIB - 1));
}

static void fill_caches(void) {
    size_t cached = 0;
    open_timed_pool(true);
    make_large();
    for (size_t size_class = CLASS_COUNT - 1; cached <= IDLE_BYTES + MIB; size_class--) {
        const size_t size = class_size(size_class), count = MIB / size;
        CHECK(cached > IDLE_BYTES / 3 || !pool_has_timer(pool));
        for (int round = 0; round < 6; round++) {
            take_blocks(heap, count, size);
            free_blocks(heap, count);
        }
        cached += cached_blocks(heap, size) * size;
    }
    CHECK(pool_has_timer(pool));
}

// A burst that goes back and is not taken again needs no timer.
static void retake_large_block(rng *generator) {
    const size_t size = (size_t)(32 + rng_below(generator, 32)) * MIB;
    open_timed_pool(true);
    slab_free(heap, slab_allocate(heap, size));
    CHECK(!pool_has_timer(pool) && slab_measure(pool).idle <= IDLE_BYTES);
    slab_free(heap, slab_allocate(heap, size));
    CHECK(pool_has_timer(pool));
}

// Holes that fit nothing are kept, until they would add more than a quarter to the peak.
static void limit_peak(void) {
    enum { HOLES = 8, HOLE_BYTES = 8 * MIB };
    open_timed_pool(true);
    pool->timer = TIMER_RUNNING;
    for (size_t i = 0; i < HOLES; i++) {
        blocks[i] = slab_allocate(heap, HOLE_BYTES);
        slab_allocate(heap, 128 * KIB);
    }
    const size_t peak = pool_bytes(), most = peak + peak / 4 + IDLE_BYTES;
    free_blocks(heap, HOLES);
    for (size_t taken = 0; (taken += HOLE_BYTES + MIB) < peak - MIB;) {
        slab_allocate(heap, HOLE_BYTES + MIB);
        CHECK(pool_bytes() <= most && pool_bytes() + EXTENT_BYTES > min_size(peak + taken, most));
    }
}

void start_timer(rng *generator) {
    keep_small_heap(generator);
    for (int has_timer = 0; has_timer < 2; has_timer++) {
        scatter_idle_memory(has_timer, generator);
        for (size_t mib = IDLE_BYTES / MIB; mib <= IDLE_BYTES / MIB + 1; mib++)
            keep_for_reuse(has_timer, mib);
        keep_for_reuse(has_timer, 1 + rng_below(generator, 16));
    }
    retake_large_block(generator);
    limit_peak();
    fill_caches();
}

typedef enum { IN_CACHE, IN_STASH, IN_POOL, IN_SPARSE_SLAB, IN_FULLER_SLAB, LEFTOVERS } leftover;

// Gives a free block in the midst of survivors that are `apart`.
static void *leave_survivors(size_t apart) {
    enum { COUNT = 1024 };
    void *freed = NULL;
    take_blocks(heap, COUNT, 4 * KIB);
    for (size_t i = 0; i < COUNT; i++) {
        if ((uintptr_t)blocks[i] % apart == 0)
            continue;
        slab_free(heap, blocks[i]);
        freed = i <= COUNT / 2 ? blocks[i] : freed;
    }
    return freed;
}

static void *leave(leftover kind, size_t size) {
    if (kind >= IN_SPARSE_SLAB)
        return leave_survivors(kind == IN_SPARSE_SLAB ? 64 * KIB : 16 * KIB);
    const size_t count = kind == IN_CACHE ? min_size(2 * CACHE_MAX, 2 * MIB / size) : 1;
    for (int round = 0; round < 1 + (kind == IN_STASH); round++) {
        take_blocks(heap, count, kind == IN_CACHE ? size : kind == IN_STASH ? MIB : 32 * MIB);
        free_blocks(heap, count);
    }
    return (char *)blocks[0] + (kind == IN_POOL ? 32 * MIB - 1 : 0);
}

static bool is_left(leftover kind, size_t size, const void *freed) {
    return kind == IN_CACHE   ? cached_blocks(heap, size) > 0
           : kind == IN_STASH ? stash_units(heap) > 0
                              : is_resident(freed);
}

// Nothing goes before 0.4 s without use, all goes by 0.6 s, and the timer runs for that long.
static void wait_for_quiet(leftover kind, rng *generator) {
    const size_t size = class_size(1 + rng_below(generator, CLASS_COUNT - 1));
    const void *freed = NULL;
    open_timed_pool(true);
    make_large();
    if (one_in(generator, 2))
        heap_acquire(pool);
    pool_want_timer(pool);
    tick_until_done();
    pool->timer = TIMER_RUNNING;
    for (int uses = kind >= IN_SPARSE_SLAB ? 1 : 2; uses > 0; uses--) {
        freed = leave(kind, size);
        for (int ms = TICK_MILLISECONDS; ms <= 400; ms += TICK_MILLISECONDS)
            CHECK(slab_tick(pool) && is_left(kind, size, freed));
    }
    CHECK(!slab_tick(pool) && is_left(kind, size, freed) == (kind == IN_FULLER_SLAB));
    CHECK(kind != IN_SPARSE_SLAB || advice_for(freed) == ADVISED_SMALL);
    const size_t idle = slab_measure(pool).idle;
    CHECK(idle <= IDLE_BYTES && (kind != IN_POOL || idle > 0));
}

void run_timer(rng *generator) {
    for (leftover kind = 0; kind < LEFTOVERS; kind++)
        wait_for_quiet(kind, generator);
    // A small heap gives it nothing to do.
    open_timed_pool(true);
    take_again(1);
    CHECK(!slab_tick(pool));
}
