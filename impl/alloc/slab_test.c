// slab's core. The fuzz corpus covers call sequences, and the gate covers libslab.so.
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/audit.h"
#include "alloc/heap/stash.h"
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "alloc/usage.h"
#include "base/pages.h"
#include "base/testing.h"
#include "base/threads.h"

static slab_pool *pool;
static slab_heap *heap;

static void open_pool(void) {
    pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &kernel_pages, SLAB_DEFAULTS);
    heap = heap_acquire(pool);
}

static void open_pool_quietly(void) {
    open_pool();
    close(STDERR_FILENO);
}

TestSuite(slab, .init = open_pool);
TestSuite(slab_misuse, .init = open_pool_quietly);

Test(slab, each_size_gets_the_least_class_that_holds_it) {
    for (size_t size = 1; size <= SMALL_MAX; size++) {
        unsigned size_class = class_of_size(size);
        if (class_size(size_class) < size || class_size(size_class - 1) >= size)
            cr_assert_fail("size %zu", size);
    }
    cr_assert_eq(class_of_size(SMALL_MAX), CLASS_COUNT - 1);
}

Test(slab, every_slab_fits_its_bitmap_and_wastes_little) {
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++) {
        class_shape shape = pool->shapes[size_class];
        size_t bytes = (size_t)shape.units * UNIT_BYTES;
        cr_assert(shape.first_units <= shape.units && shape.units == stash_round(shape.units));
        cr_assert(bytes / shape.size <= SLAB_BLOCKS_MAX && bytes % shape.size <= bytes / 16);
    }
}

Test(slab, each_stashed_length_has_its_own_bin) {
    for (size_t units = 1; units <= STASH_UNITS_MAX; units++) {
        size_t rounded = stash_round(units), bin = stash_bin(rounded);
        cr_assert(units <= rounded && rounded <= units + units / 8);
        cr_assert(bin < STASH_BINS && stash_bin_units(bin) == rounded);
    }
}

Test(slab, remote_frees_wait_for_the_drain_threshold) {
    pool->switches.cache = 0;
    void *blocks[32];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = slab_allocate(heap, 100);
    slab_allocate(heap, 100);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        slab_free_slowly(pool, NULL, blocks[i]);
        slab_free(heap, slab_allocate(heap, 100));
        cr_assert_eq(slab_audit(pool).remote, (i + 1) % pool->switches.drain);
    }
}

// Enough calls that the class stops borrowing from the commons.
static void *allocate_own(slab_heap *owner, size_t size) {
    for (int i = 0; i < 300; i++)
        slab_allocate(owner, size);
    return slab_allocate(owner, size);
}

Test(slab, only_a_small_block_stays_with_the_thread_that_frees_it) {
    slab_heap *other = heap_acquire(pool);
    for (size_t size = 4096; size <= 4097; size++) {
        allocate_own(other, size);
        void *block = allocate_own(heap, size);
        slab_free(other, block);
        cr_assert_eq(slab_audit(pool).remote, size > 4096);
        cr_assert_eq(slab_allocate(other, size) == block, size == 4096);
    }
}

Test(slab, direct_refill_leaves_blocks_untouched) {
    for (uint64_t direct = 0; direct < 2; direct++) {
        pool->switches.direct_refill = direct ? UINT64_MAX : 0;
        const uint64_t *block = slab_allocate(heap, (size_t)64 << direct);
        cr_assert_eq(*block == 0, direct);
    }
}

static bool refuse_place(void *start, size_t bytes) {
    return !start && !bytes;
}

Test(slab, blocks_far_from_the_first_are_found_too) {
    static page_source placing_anywhere;
    placing_anywhere = kernel_pages;
    placing_anywhere.map_at = refuse_place;
    pool->source = &placing_anywhere;
    size_t kind;
    void *far = slab_allocate(heap, 100);
    cr_assert_not(map_near_kind(&pool->map, &kind, far));
    cr_assert_eq(slab_usable_size(pool, far), 112);
    slab_free(heap, far);
    cr_assert_eq(slab_allocate(heap, 100), far);
}

Test(slab, only_addresses_outside_the_pool_are_foreign) {
    char *run = slab_allocate(heap, 100000), *huge = slab_allocate(heap, pool_run_max(pool) + 1);
    cr_assert(slab_is_foreign(pool, &run) && slab_is_foreign(pool, run + (size_t)AREA_BYTES / 2));
    cr_assert(!slab_is_foreign(pool, run) && !slab_is_foreign(pool, huge));
    slab_free(heap, run);
    cr_assert_not(slab_is_foreign(pool, run));
}

Test(slab, a_run_grows_and_shrinks_where_it_is) {
    char *run = slab_allocate(heap, 100000);
    cr_assert_eq(slab_resize(heap, run, 40 << 20), run);
    cr_assert_eq(slab_resize(heap, run, 1 << 20), run);
    cr_assert_eq(slab_measure(pool).in_use, 1 << 20);
}

Test(slab, calloc_clears_a_page_that_is_locked) {
    char *run = memset(slab_allocate(heap, 100000), 7, 100000);
    slab_allocate(heap, 100000);
    if (syscall(SYS_mlock, run, 1) != 0)
        cr_skip_test("no page can be locked here");
    slab_free(heap, run);
    slab_trim(pool, heap);
    cr_assert_eq(slab_allocate_zeroed(heap, 100000), run);
    cr_assert(run[0] == 0 && run[99999] == 0);
}

static void trade_blocks(void *shared, size_t index, size_t thread) {
    _Atomic(void *) *slots = shared;
    slab_heap *own = heap_acquire(pool);
    (void)thread;
    for (size_t i = 0; i < 20000; i++)
        slab_free(own, atomic_exchange(&slots[(i * 7 + index) % 512], slab_allocate(own, i % 900)));
    heap_release(own);
}

Test(slab, accounts_balance_after_threads_trade_blocks) {
    static _Atomic(void *) slots[512];
    threads_run(4, trade_blocks, slots, 16);
    cr_assert_eq(slab_audit(pool).in_use, COUNT_OF(slots));
}

Test(slab, a_child_that_inherits_the_lock_held_keeps_its_blocks_and_starts_afresh) {
    char *small = memset(slab_allocate(heap, 100), 7, 100),
         *run = memset(slab_allocate(heap, 100000), 7, 100000);
    pool_lock(pool);
    memset(&pool->map.lowest->free, 0xff, sizeof pool->map.lowest->free);
    pool->map.lowest = pool->map.highest = NULL;
    fork_lock_prepare(&pool->lock);
    pool_in_child(pool);
    char *moved = slab_resize(heap, run, 300000);
    cr_assert(moved != run && moved[99999] == 7 && small[99] == 7);
    slab_free(heap, small);
    slab_trim(pool, heap);
    cr_assert_eq(slab_measure(pool).in_use, slab_usable_size(pool, moved));
}

Test(slab, a_child_that_inherits_the_lock_free_keeps_the_pool) {
    void *run = slab_allocate(heap, 100000);
    fork_lock_prepare(&pool->lock);
    pool_in_child(pool);
    slab_free(heap, run);
    cr_assert_eq(slab_allocate(heap, 100000), run);
}

Test(slab, a_child_does_not_wait_for_a_visitor_to_the_commons) {
    slab_heap *second = heap_acquire(pool), *inherited = pool->commons;
    void *borrowed = slab_allocate(second, 100);
    cr_assert(heap_try_visit(inherited));
    fork_lock_prepare(&pool->lock);
    pool_in_child(pool);
    cr_assert_null(pool->commons);
    cr_assert_eq(slab_of(pool, slab_allocate(second, 1000))->owner, second);
    slab_free(second, borrowed);
    slab_heap *newcomer = heap_acquire(pool),
              *lender = slab_of(pool, slab_allocate(newcomer, 100))->owner;
    cr_assert(lender == pool->commons && lender != inherited);
}

static size_t huge_page_requests;

static void count_huge_page_request(void *start, size_t bytes) {
    huge_page_requests += start && bytes;
}

Test(slab, huge_pages_are_a_switch) {
    static page_source counting;
    counting = kernel_pages;
    counting.prefer_huge = count_huge_page_request;
    pool->source = &counting;
    for (int on = 0; on < 2; on++) {
        pool->switches.huge_pages = on;
        slab_allocate(heap, 8 << 20);
        slab_allocate(heap, pool_run_max(pool) + 1);
        cr_assert_eq(huge_page_requests, on ? 2 : 0);
    }
}

Test(slab_misuse, a_wild_free_aborts, .signal = SIGABRT) {
    static char outside[64];
    slab_free(heap, outside);
}

// At once where checks are on, and else when the cache is emptied.
Test(slab_misuse, a_double_free_aborts, .signal = SIGABRT) {
    void *block = slab_allocate(heap, 40);
    slab_allocate(heap, 40);
    slab_free(heap, block);
    slab_free(heap, block);
    if (!CHECKED)
        slab_trim(pool, heap);
}

Test(slab_misuse, the_audit_sees_a_drifting_count, .signal = SIGABRT) {
    slab_of(pool, slab_allocate(heap, 40))->free_blocks--;
    slab_audit(pool);
}

#if HAVE_ASAN
Test(slab_misuse, asan_sees_an_overflow_inside_a_slab, .signal = SIGABRT) {
    ((volatile char *)slab_allocate(heap, 40))[40] = 1;
}

Test(slab_misuse, asan_sees_a_use_after_free, .signal = SIGABRT) {
    char *block = slab_allocate(heap, 40);
    slab_free(heap, block);
    *(volatile char *)block = 1;
}
#endif
