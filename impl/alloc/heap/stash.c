#include "alloc/heap/stash.h"

#include <string.h>

#include "base/poison.h"

// Only the timer can take it from a thread that goes to sleep.
static size_t most_units(const slab_pool *pool) {
    size_t units = pool->switches.idle_bytes / UNIT_BYTES;
    return pool_timer(pool) == TIMER_REFUSED ? units / 8 : 2 * units;
}

static void push(slab_heap *heap, char *span, size_t units) {
    char **bin = &heap->stash.bins[stash_bin(units)];
    map_entry(&heap->pool->map, span)->next_span = *bin;
    *bin = span;
    heap->stash.units += units;
}

static char *pop(slab_heap *heap, size_t units) {
    char **bin = &heap->stash.bins[stash_bin(units)], *span = *bin;
    if (span) {
        *bin = map_entry(&heap->pool->map, span)->next_span;
        heap->stash.units -= units;
    }
    return span;
}

// The longest spans go first.
static void shrink(slab_heap *heap, size_t units_to_keep) {
    for (size_t bin = STASH_BINS - 1; bin > 0 && heap->stash.units > units_to_keep;) {
        char *span = pop(heap, stash_bin_units(bin));
        if (span)
            pool_give(heap->pool, span, stash_bin_units(bin));
        else
            bin--;
    }
}

// A heap earns room by taking back what it gave, so one that never does keeps nothing. Spans of
// other lengths make way, or they would only add to the peak.
static char *reuse(slab_heap *heap, size_t units) {
    heap_stash *stash = &heap->stash;
    if (units > STASH_UNITS_MAX)
        return NULL;
    stash->quiet_ticks = 0;
    char *span = pop(heap, units);
    if (span)
        return span;
    size_t earned = min_size(units, stash->given_units);
    stash->given_units -= earned;
    stash->limit = min_size(stash->limit + earned, most_units(heap->pool));
    shrink(heap, max_size(excess_over(stash->units, units), most_units(heap->pool) / 8));
    return NULL;
}

static void drop_reserve(slab_heap *heap) {
    if (heap->stash.reserve_units > 0)
        pool_give(heap->pool, heap->stash.reserve, heap->stash.reserve_units);
    heap->stash.reserve_units = 0;
}

// A thread with a large heap takes room for several slabs at a time. They then lie together, and it
// does not wait with other threads for the same huge page to be cleared.
static size_t units_to_reserve(const slab_heap *heap) {
    size_t most = most_units(heap->pool);
    return pool_is_threaded(heap->pool) && !RELAXED(heap->is_unattended)
               ? min_size(excess_over(heap->slab_units, most / 2) / 4, most)
               : 0;
}

char *stash_take(slab_heap *heap, size_t units) {
    heap_stash *stash = &heap->stash;
    char *span = reuse(heap, units);
    if (span)
        return span;
    if (units > stash->reserve_units) {
        size_t taken = units_to_reserve(heap);
        if (taken < 2 * units || units > 2 * SLAB_UNITS)
            return pool_take(heap->pool, units, 0, false);
        drop_reserve(heap);
        if (!(stash->reserve = pool_take_some(heap->pool, &taken, units)))
            return NULL;
        stash->reserve_units = taken;
    }
    stash->reserve += units * UNIT_BYTES;
    stash->reserve_units -= units;
    return stash->reserve - units * UNIT_BYTES;
}

char *stash_take_zeroed(slab_heap *heap, size_t units) {
    char *span = reuse(heap, units);
    if (!span)
        return pool_take(heap->pool, units, 0, true);
    unpoison(span, units * UNIT_BYTES);
    memset(span, 0, units * UNIT_BYTES);
    poison(span, units * UNIT_BYTES);
    return span;
}

void stash_give(slab_heap *heap, char *span, size_t units) {
    heap_stash *stash = &heap->stash;
    bool fits_a_bin = units <= STASH_UNITS_MAX;
    if (fits_a_bin && stash->units + units <= stash->limit && !RELAXED(heap->is_unattended)) {
        push(heap, span, units);
        return;
    }
    stash->given_units += fits_a_bin ? units : 0;
    pool_give(heap->pool, span, units);
}

void stash_empty(slab_heap *heap) {
    shrink(heap, 0);
    drop_reserve(heap);
    heap->stash.limit = heap->stash.given_units = 0;
}
