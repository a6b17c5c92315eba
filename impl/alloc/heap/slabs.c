#include "alloc/heap/slabs.h"

#include <string.h>

#include "alloc/heap/records.h"
#include "alloc/heap/stash.h"
#include "alloc/pool/release.h"
#include "alloc/stats.h"

// A class's first slabs are short, so that a small heap stays small. Partly used slabs add up over
// the threads, so with many there are more of those.
static size_t short_slabs(const slab_pool *pool) {
    return min_size(max_size(RELAXED(pool->threads) / 2, 2), 8);
}

static size_t slab_bytes(const slab *home) {
    return (size_t)home->units * UNIT_BYTES;
}

static unsigned sparse_from(const slab *home) {
    return home->blocks - home->blocks / 8U;
}

static void shelve(slab *home, uint8_t shelf) {
    slab_heap *heap = home->owner;
    if (home->shelf != SHELF_NONE)
        list_remove(&home->node);
    if (shelf != SHELF_NONE)
        list_push(&heap->classes[home->size_class].shelves[shelf], &home->node);
    heap->spare_bytes -= home->shelf == SHELF_SPARSE ? slab_bytes(home) : 0;
    heap->spare_bytes += shelf == SHELF_SPARSE ? slab_bytes(home) : 0;
    home->shelf = shelf;
    home->moves_at = (uint16_t)(shelf == SHELF_NONE     ? 1
                                : shelf == SHELF_SPARSE ? home->blocks
                                                        : sparse_from(home));
}

static slab *add_slab(slab_heap *heap, size_t size_class) {
    heap_class *of = &heap->classes[size_class];
    const class_shape *shape = &heap->pool->shapes[size_class];
    size_t units = of->slabs < short_slabs(heap->pool) ? shape->first_units : shape->units;
    slab *fresh = record_take(heap);
    if (!fresh)
        return NULL;
    if (!(fresh->start = stash_take(heap, units))) {
        record_give(heap, fresh);
        return NULL;
    }
    fresh->reciprocal = shape->reciprocal;
    fresh->units = (uint8_t)units;
    size_t blocks = slab_index(fresh, fresh->start + slab_bytes(fresh)),
           words = divide_up(blocks, 64);
    fresh->blocks = fresh->free_blocks = (uint16_t)blocks;
    fresh->size_class = (uint8_t)size_class;
    fresh->words_with_free = (uint16_t)((1U << words) - 1);
    memset(fresh->free, 0xff, words * sizeof *fresh->free);
    fresh->free[words - 1] >>= 64 * words - blocks;
    map_set(&heap->pool->map, fresh->start, units, size_class, (unit_entry){.slab = fresh});
    fresh->shelf = SHELF_NONE;
    shelve(fresh, SHELF_PARTIAL);
    of->slabs++;
    heap->slab_units += units;
    stats_count(STAT_SLABS, size_class, 1);
    return fresh;
}

static void retire(slab *home) {
    slab_heap *heap = home->owner;
    shelve(home, SHELF_NONE);
    heap->classes[home->size_class].slabs--;
    heap->slab_units -= home->units;
    map_set(&heap->pool->map, home->start, home->units, KIND_NONE, (unit_entry){0});
    stash_give(heap, home->start, home->units);
    record_give(heap, home);
}

void slab_reshelve(slab *home) {
    if (home->free_blocks == home->blocks) {
        retire(home);
        return;
    }
    shelve(home, home->free_blocks >= sparse_from(home) ? SHELF_SPARSE : SHELF_PARTIAL);
    slab_heap *heap = home->owner;
    _Atomic(slab_heap *) *lender = &heap->pool->lenders[home->size_class];
    if (home->shelf == SHELF_SPARSE && RELAXED(heap->is_unattended) && RELAXED(*lender) != heap)
        atomic_store_explicit(lender, heap, memory_order_release);
}

// Writes `count` of the slab's free blocks just below `end`, the lowest address on top.
static void take_from_slab(slab *home, size_t size, void **end, size_t count) {
    home->free_blocks -= (uint16_t)count;
    for (void **stop = end - count; end > stop;) {
        unsigned word = (unsigned)__builtin_ctz(home->words_with_free);
        uint64_t bits = home->free[word];
        char *base = home->start + size * 64 * word;
        for (; bits && end > stop; bits &= bits - 1)
            *--end = base + size * (unsigned)__builtin_ctzll(bits);
        home->free[word] = bits;
        if (!bits)
            home->words_with_free &= (uint16_t)(home->words_with_free - 1);
    }
    if (home->free_blocks == 0 || home->shelf != SHELF_PARTIAL)
        shelve(home, home->free_blocks == 0 ? SHELF_NONE : SHELF_PARTIAL);
}

size_t slabs_take(slab_heap *heap, size_t size_class, void **end, size_t wanted) {
    if (!slabs_have_block(heap, size_class) && !add_slab(heap, size_class))
        return 0;
    heap_class *from = &heap->classes[size_class];
    size_t size = heap->pool->shapes[size_class].size, taken = 0;
    from->quiet_ticks = 0;
    for (size_t shelf = 0; shelf < SHELVES; shelf++) {
        while (taken < wanted && from->shelves[shelf]) {
            slab *home = (slab *)from->shelves[shelf];
            size_t count = min_size(wanted - taken, home->free_blocks);
            take_from_slab(home, size, end - taken, count);
            taken += count;
        }
    }
    return taken;
}

static void punch(slab_pool *pool, const slab *home) {
    size_t size = pool->shapes[home->size_class].size, page = page_size();
    for (size_t block = 0; block < home->blocks;) {
        size_t first = bits_find(home->free, block, home->blocks, true);
        block = bits_find(home->free, first, home->blocks, false);
        size_t from = align_up(first * size, page),
               to = (block == home->blocks ? slab_bytes(home) : block * size) & -page;
        if (from < to)
            pool_punch(pool, home->start + from, to - from);
    }
}

void slabs_punch(slab_heap *heap, size_t size_class) {
    list_node **sparse = &heap->classes[size_class].shelves[SHELF_SPARSE];
    while (*sparse && !heap_is_awaited(heap)) {
        slab *home = (slab *)*sparse;
        punch(heap->pool, home);
        shelve(home, SHELF_PUNCHED);
    }
}
