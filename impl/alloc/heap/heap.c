#include "alloc/heap/heap.h"

#include <linux/futex.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>

#include "alloc/heap/cache.h"
#include "alloc/heap/mail.h"
#include "alloc/heap/stash.h"
#include "base/check.h"

// The lock is a visitor's bit, and above it the number of the owner's holds.
enum { VISITED = 1, HOLD = 2, SPINS = 2000 };

// The pool's lock is held.
static slab_heap *new_heap(slab_pool *pool, size_t stack_places) {
    size_t bytes = sizeof(slab_heap) + stack_places * sizeof(void *);
    slab_heap *heap = pool->source->map(bytes, 0);
    if (!heap)
        return NULL;
    // Most of it is never touched, and many heaps' mappings would merge into room for huge pages.
    if (pool->heaps)
        pool->source->avoid_huge(heap, bytes);
    heap->pool = pool;
    heap->unused_stacks = heap->stacks;
    heap->next = pool->heaps;
    cache_init(heap);
    pool->heaps = heap;
    return heap;
}

// The pool's lock is held. Without the commons, heaps only use more memory.
static void prepare_for_threads(slab_pool *pool) {
    enum { ADOPTED_BYTES_MAX = 4 << 10 };
    pool->last_adopted_class = class_of_size(ADOPTED_BYTES_MAX);
    slab_heap *commons = pool->commons ? NULL : new_heap(pool, 0);
    if (commons) {
        commons->is_unattended = true;
        pool->commons = commons;
    }
}

slab_heap *heap_acquire(slab_pool *pool) {
    pool_lock(pool);
    slab_heap *heap = pool->orphans;
    if (heap) {
        pool->orphans = heap->next_orphan;
    } else {
        if (pool->heaps)
            prepare_for_threads(pool);
        heap = new_heap(pool, cache_stack_places(pool));
        pool->threads += heap != NULL;
    }
    pool_unlock(pool);
    return heap;
}

// A small heap's caches are left warm for the next thread, since the timer can take them.
static bool keeps_its_caches(const slab_heap *heap) {
    return pool_timer(heap->pool) != TIMER_REFUSED &&
           heap->slab_units * UNIT_BYTES + heap->spare_bytes <= heap->pool->switches.idle_bytes / 2;
}

void heap_release(slab_heap *heap) {
    slab_pool *pool = heap->pool;
    heap_hold(heap);
    heap->is_unattended = true;
    if (!keeps_its_caches(heap))
        cache_empty_all(heap);
    mail_collect(heap);
    stash_empty(heap);
    heap_let_go(heap);
    mail_collect_unattended(heap);
    pool_lock(pool);
    heap->next_orphan = pool->orphans;
    pool->orphans = heap;
    pool_unlock(pool);
}

static NOINLINE void wait_for_visitor(slab_heap *heap) {
    for (unsigned spins = 0, seen; (seen = heap->lock) & VISITED; spins++)
        if (spins >= SPINS)
            syscall(SYS_futex, &heap->lock, FUTEX_WAIT_PRIVATE, seen, NULL);
}

void heap_hold(slab_heap *heap) {
    if (__libc_single_threaded)
        atomic_store_explicit(&heap->lock, RELAXED(heap->lock) + HOLD, memory_order_relaxed);
    else if (UNLIKELY(atomic_fetch_add(&heap->lock, HOLD) & VISITED))
        wait_for_visitor(heap);
}

// With one thread, the pool's own limit is nearly all that is needed, and a timer would cost the
// program the C library's shortcuts for one thread.
static void consider_timer(slab_heap *heap) {
    slab_pool *pool = heap->pool;
    if (pool_timer(pool) == TIMER_OFF && RELAXED(pool->is_large) &&
        (pool_is_threaded(pool) ||
         heap->spare_bytes + heap->stash.units * UNIT_BYTES > pool->switches.idle_bytes))
        pool_want_timer(pool);
}

void heap_let_go(slab_heap *heap) {
    ASSERT(RELAXED(heap->lock) >= HOLD);
    consider_timer(heap);
    atomic_store_explicit(&heap->lock, RELAXED(heap->lock) - HOLD, memory_order_release);
}

bool heap_try_visit(slab_heap *heap) {
    return heap->lock == 0 && atomic_compare_exchange_strong(&heap->lock, &(unsigned){0}, VISITED);
}

void heap_end_visit(slab_heap *heap) {
    if (atomic_fetch_sub(&heap->lock, VISITED) != VISITED)
        syscall(SYS_futex, &heap->lock, FUTEX_WAKE_PRIVATE, 1);
}

bool heap_is_awaited(const slab_heap *heap) {
    return RELAXED(heap->lock) > VISITED && RELAXED(heap->lock) & VISITED;
}
