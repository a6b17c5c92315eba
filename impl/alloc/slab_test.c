// slab's core. The fuzz corpus covers call sequences, and the gate covers libslab.so.
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "alloc/audit.h"
#include "alloc/slab.h"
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

Test(slab, remote_frees_wait_for_the_drain_threshold) {
    pool->switches.cache = 0;
    slab_heap *owner = heap_acquire(pool);
    void *blocks[32];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = slab_allocate(owner, 100);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        slab_free_slowly(pool, NULL, blocks[i]);
        slab_free(owner, slab_allocate(owner, 100));
        cr_assert_eq(slab_audit(pool).remote, (i + 1) % pool->switches.drain);
    }
}

Test(slab, direct_refill_leaves_blocks_untouched) {
    for (uint64_t direct = 0; direct < 2; direct++) {
        pool->switches.direct_refill = direct ? UINT64_MAX : 0;
        const uint64_t *block = slab_allocate(heap, (size_t)64 << direct);
        cr_assert_eq(*block == 0, direct);
    }
}

Test(slab, blocks_far_from_the_first_are_found_too) {
    void *near = slab_allocate(heap, 100);
    const char *far = (const char *)near - ((size_t)1 << 40);
    cr_assert_eq(map_kind(&pool->map, far), KIND_NONE);
    cr_assert(map_reserve(&pool->map, &kernel_pages));
    map_cover(&pool->map, far);
    *map_entry(&pool->map, far) = KIND_HUGE;
    cr_assert_eq(map_kind(&pool->map, far), KIND_HUGE);
    cr_assert_eq(map_kind(&pool->map, near), class_of_size(100));
}

Test(slab, idle_memory_goes_back) {
    enum { BLOCKS = 20000 };
    static void *blocks[BLOCKS];
    pool->switches.idle_bytes = 4 << 20;
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = slab_allocate(heap, 3000);
    cr_assert_geq(pool->superslabs, 14);
    for (size_t i = 0; i < BLOCKS; i++)
        slab_free(heap, blocks[i]);
    cr_assert_leq(pool->superslabs, 4);
    cr_assert_eq(slab_audit(pool).in_use, 0);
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
    memset(pool->by_free_run, 0xff, sizeof pool->by_free_run);
    fork_lock_prepare(&pool->lock);
    pool_in_child(pool);
    char *moved = slab_resize(heap, run, 300000);
    cr_assert(superslab_of(moved) != superslab_of(run) && moved[99999] == 7 && small[99] == 7);
    slab_free(heap, small);
    heap_tidy(heap);
    cr_assert_eq(slab_audit(pool).in_use, 1);
}

Test(slab, a_child_that_inherits_the_lock_free_keeps_the_pool) {
    void *run = slab_allocate(heap, 100000);
    fork_lock_prepare(&pool->lock);
    pool_in_child(pool);
    slab_free(heap, run);
    cr_assert_eq(slab_allocate(heap, 100000), run);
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
        for (int i = 0; i < 4; i++)
            slab_allocate(heap, RUN_MAX);
        cr_assert_eq(huge_page_requests, on ? 4 : 0);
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
        heap_tidy(heap);
}

Test(slab_misuse, the_audit_sees_a_drifting_count, .signal = SIGABRT) {
    slab_of(slab_allocate(heap, 40))->free_blocks--;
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
