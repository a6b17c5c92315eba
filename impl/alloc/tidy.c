#include "alloc/tidy.h"

#include "alloc/heap/cache.h"
#include "alloc/heap/mail.h"
#include "alloc/heap/slabs.h"
#include "alloc/heap/stash.h"
#include "alloc/pool/crowding.h"
#include "alloc/pool/release.h"

enum { QUIET_TICKS = 2 };

// Counts a tick, and gives whether it has now been quiet for long enough.
static bool is_due(uint8_t *quiet_ticks, bool now) {
    *quiet_ticks = now || *quiet_ticks >= QUIET_TICKS ? QUIET_TICKS + 1 : *quiet_ticks + 1;
    return *quiet_ticks > QUIET_TICKS;
}

// For these two the caller visits the heap.

static void empty_quiet_caches(slab_heap *heap, bool now) {
    uint64_t classes = 0;
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++)
        if (is_due(&heap->classes[size_class].quiet_ticks, now) &&
            cache_is_in_use(heap, size_class))
            classes |= UINT64_C(1) << size_class;
    cache_confiscate(heap, classes);
}

// Gives whether something is left for later.
static bool release_quiet_memory(slab_heap *heap, bool now) {
    mail_collect(heap);
    if (is_due(&heap->stash.quiet_ticks, now))
        stash_empty(heap);
    bool is_active = stash_units(heap) > 0;
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++) {
        if (heap->classes[size_class].quiet_ticks > QUIET_TICKS)
            slabs_punch(heap, size_class);
        else
            is_active = true;
    }
    return is_active;
}

// One heap's cache holds blocks of the others' slabs, so all caches go first.
static bool tidy_heaps(slab_pool *pool, bool now) {
    bool is_active = false;
    for (int pass = 0; pass < 2; pass++) {
        for (slab_heap *heap = pool->heaps; heap; heap = heap->next) {
            if (!heap_try_visit(heap))
                continue;
            if (pass == 0)
                empty_quiet_caches(heap, now);
            else
                is_active |= release_quiet_memory(heap, now);
            heap_end_visit(heap);
            mail_collect_unattended(heap);
        }
    }
    return is_active;
}

bool slab_tick(slab_pool *pool) {
    bool heaps_are_active = tidy_heaps(pool, false), pool_is_active = pool_tick(pool);
    bool is_collapsing = crowding_tick(pool);
    return (heaps_are_active || pool_is_active || is_collapsing) && RELAXED(pool->is_large);
}

bool slab_trim(slab_pool *pool, slab_heap *own) {
    if (own) {
        heap_hold(own);
        cache_empty_all(own);
        heap_let_go(own);
    }
    tidy_heaps(pool, true);
    return pool_release(pool, 0);
}
