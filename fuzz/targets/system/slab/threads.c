// What slab's threads keep, borrow and send to each other.
#include "inject/barriers.h"
#include "targets/system/slab/rig.h"

static const slab_heap *owner_of(const void *block) {
    return slab_of(pool, block)->owner;
}

static void borrow_at_first(size_t size) {
    open_timed_pool(true);
    CHECK(owner_of(slab_allocate(heap, size)) == heap);
    slab_heap *second = heap_acquire(pool), *third = heap_acquire(pool);
    const char *one = slab_allocate(second, size), *other = slab_allocate(third, size);
    CHECK(owner_of(one) == pool->commons && owner_of(other) == pool->commons);
    CHECK((uintptr_t)one / 64 != (uintptr_t)other / 64 && second->slab_units == 0);
    CHECK(advice_for(second) == ADVISED_SMALL);
    // With no owner at work, the shared slabs take a block back at once.
    slab_free_slowly(pool, NULL, (void *)one);
    CHECK(slab_audit(pool).remote == 0);
    const size_t many = min_size(1024, MIB / size);
    take_blocks(second, many, size);
    CHECK(owner_of(blocks[many - 1]) == second);
}

static void adopt_small_blocks(size_t size) {
    enum { COUNT = 64 };
    open_timed_pool(true);
    take_blocks(heap, COUNT, size);
    void *foreign = blocks[0];
    slab_heap *other = heap_acquire(pool);
    take_blocks(other, COUNT, size);
    slab_free(other, foreign);
    CHECK(slab_audit(pool).remote == (size > 4 * KIB));
    CHECK((slab_allocate(other, size) == foreign) == (size <= 4 * KIB));
}

// Gives the most bytes that waited for their owner.
static size_t send_blocks(slab_heap *sender, size_t first, size_t end, size_t size) {
    size_t most = 0;
    for (size_t i = first; i < end; i++) {
        slab_free(sender, blocks[i]);
        if (i % (1 + 64 * KIB / size) == 0)
            most = max_size(most, slab_audit(pool).remote * size);
    }
    return most;
}

// Messages wait for the owner until about 1 MiB has piled up, and again once it is back at work.
static void pile_up_messages(size_t size) {
    const size_t part = 3 * MIB / size;
    open_timed_pool(true);
    take_blocks(heap, 3 * part, size);
    slab_heap *sender = heap_acquire(pool);
    for (size_t turn = 0; turn < 3; turn++) {
        const size_t most = send_blocks(sender, turn * part, (turn + 1) * part, size);
        CHECK(turn == 1 ? most == 0 : most >= MIB / 8 && most <= 3 * MIB / 2);
        if (turn == 1)
            slab_allocate(heap, 128 * KIB);
    }
}

// Only a small heap's caches stay for the next thread, and only if the timer can take them.
static void exit_thread(bool has_timer, bool is_small) {
    enum { SIZE = 4 * KIB };
    const size_t count = (is_small ? IDLE_BYTES / 4 : IDLE_BYTES) / SIZE;
    open_timed_pool(has_timer);
    take_blocks(heap, count, SIZE);
    for (int round = 0; round < 2; round++)
        slab_free(heap, slab_allocate(heap, 128 * KIB));
    slab_free(heap, blocks[0]);
    slab_free_slowly(pool, NULL, blocks[1]);
    CHECK(stash_units(heap) > 0);
    heap_release(heap);
    CHECK((cached_blocks(heap, SIZE) > 0) == (has_timer && is_small) && stash_units(heap) == 0);
    slab_free_slowly(pool, NULL, blocks[2]);
    CHECK(slab_audit(pool).remote == 0);
}

static void leave_busy_heap_alone(size_t size) {
    open_timed_pool(true);
    slab_free(heap, slab_allocate(heap, size));
    heap_hold(heap);
    slab_trim(pool, NULL);
    CHECK(cached_blocks(heap, size) > 0);
    heap_let_go(heap);
    // Nor can a cache be taken from a thread that cannot be made to pass a barrier.
    barriers_fail = true;
    slab_trim(pool, NULL);
    CHECK(cached_blocks(heap, size) > 0);
    barriers_fail = false;
    CHECK(slab_trim(pool, NULL) && pool->mapped_extents == 0 && !slab_trim(pool, NULL));
}

// A cache that is now full and now empty grows to its limit, and then saves every slow path.
static void grow_cache(size_t size, unsigned cache) {
    const size_t limit = min_size(cache, 512 * KIB / size);
    size_t most = 0;
    slab_switches switches = SLAB_DEFAULTS;
    switches.cache = cache;
    open_pool(switches);
    for (size_t turn = 0; turn < 8; turn++) {
        take_blocks(heap, 2 * limit, size);
        for (size_t i = 0; i < 2 * limit; i++) {
            slab_free(heap, blocks[i]);
            most = max_size(most, cached_blocks(heap, size));
            CHECK(slab_measure(pool).in_use == (2 * limit - 1 - i) * size);
        }
        CHECK(turn > 0 || size < 4 * KIB || most < limit);
    }
    CHECK(most == limit && cached_blocks(heap, size) >= limit / 2);
    void *block, *resized;
    CHECK(slab_try_allocate(pool, heap, &block, size));
    CHECK(slab_try_resize(pool, heap, &resized, block, size - 1) && resized == block);
    CHECK(slab_try_free(pool, heap, block));
}

void pass_between_threads(rng *generator) {
    const size_t size = class_size(1 + rng_below(generator, CLASS_COUNT - 1));
    borrow_at_first(size);
    borrow_at_first(16);
    adopt_small_blocks(size);
    adopt_small_blocks(4 * KIB);
    adopt_small_blocks(4 * KIB + 1);
    pile_up_messages(max_size(size, KIB));
    for (int way = 0; way < 4; way++)
        exit_thread(way & 1, way & 2);
    leave_busy_heap_alone(size);
    grow_cache(size, SLAB_DEFAULTS.cache);
    grow_cache(one_in(generator, 2) ? 64 * KIB : 256, CACHE_MAX);
}
