#include "alloc/audit.h"

#include "alloc/heap/mail.h"
#include "alloc/heap/records.h"
#include "alloc/heap/stash.h"
#include "alloc/usage.h"
#include "base/check.h"
#include "base/poison.h"

typedef struct {
    slab_accounts accounts;
    size_t mapped_extents, used_units, idle_units;
    size_t slab_units, unmarked_units, shelved_slabs, records, live_bytes;
} totals;

static void audit_slab(totals *sum, const slab *home) {
    size_t free_blocks = 0, words = divide_up(home->blocks, 64),
           size = class_size(home->size_class);
    for (size_t word = 0; word < words; word++) {
        CHECK((home->words_with_free >> word & 1) == (home->free[word] != 0));
        free_blocks += count_bits(home->free[word]);
    }
    CHECK(bit_length(home->words_with_free) <= words);
    CHECK(64 * (words - 1) + bit_length(home->free[words - 1]) <= home->blocks);
    CHECK(free_blocks == home->free_blocks && free_blocks < home->blocks);
    CHECK(home->blocks == (size_t)home->units * UNIT_BYTES / size);
    sum->accounts.carved += home->blocks;
    sum->accounts.free += free_blocks;
    sum->live_bytes += (home->blocks - free_blocks) * size;
    sum->slab_units += home->units;
    sum->shelved_slabs += free_blocks > 0;
    sum->records++;
}

// Gives how many units the thing that starts at this used one has.
static size_t audit_span(totals *sum, const area *home, size_t first) {
    size_t kind = home->kinds[first];
    unit_entry entry = home->entries[first];
    size_t units = kind == KIND_NONE ? 1 : kind == KIND_RUN ? entry.units : entry.slab->units;
    CHECK(bits_count(home->free.bits, first, first + units) == 0);
    for (size_t unit = first + 1; unit < first + units; unit++)
        CHECK(kind == KIND_RUN
                  ? home->kinds[unit] == KIND_NONE
                  : home->kinds[unit] == kind && home->entries[unit].slab == entry.slab);
    CHECK(home->extents[(first + units - 1) / EXTENT_UNITS] != EXTENT_UNMAPPED);
    if (kind == KIND_NONE) {
        sum->unmarked_units++;
    } else if (kind == KIND_RUN) {
        sum->accounts.carved++;
        sum->live_bytes += units * UNIT_BYTES;
    } else {
        CHECK(entry.slab->size_class == kind &&
              entry.slab->start == home->start + first * UNIT_BYTES);
        audit_slab(sum, entry.slab);
    }
    sum->used_units += units;
    return units;
}

static void audit_area(totals *sum, const area *home) {
    size_t mapped = 0, idle = 0;
    for (size_t extent = 0, unit = 0; extent < AREA_EXTENTS; extent++) {
        size_t first = extent * EXTENT_UNITS, end = first + EXTENT_UNITS;
        bool is_mapped = home->extents[extent] != EXTENT_UNMAPPED;
        for (size_t word = first / 64; word < end / 64; word++)
            CHECK(!(home->idle[word] & ~home->free.bits[word]) &&
                  (is_mapped || !home->free.bits[word]));
        if (!is_mapped)
            continue;
        mapped++;
        idle += bits_count(home->idle, first, end);
        for (unit = max_size(unit, first); unit < end;) {
            bool is_free = home->free.bits[unit / 64] >> unit % 64 & 1;
            CHECK(!is_free || home->kinds[unit] == KIND_NONE);
            unit += is_free ? 1 : audit_span(sum, home, unit);
        }
    }
    CHECK(mapped == home->mapped_extents && idle == home->idle_units);
    CHECK(mapped == 0 ? free_units_longest(&home->free) == 0
                      : free_units_are_consistent(&home->free));
    sum->mapped_extents += mapped;
    sum->idle_units += idle;
}

IGNORES_POISON static void audit_remote(totals *sum, slab_heap *heap) {
    uint64_t load = 0;
    for (const remote_frees *message = heap->remote; message; message = message->next) {
        const slab *home = slab_of(heap->pool, message);
        size_t index = slab_index(home, message), count = count_bits(message->bits);
        CHECK(home->owner == heap && message->bits >> index % 64 & 1);
        CHECK((home->free[index / 64] & message->bits) == 0);
        sum->accounts.remote += count;
        sum->live_bytes -= count * class_size(home->size_class);
        load += mail_load(count, class_size(home->size_class));
        CHECK(load <= heap->remote_load);
    }
    CHECK(load == heap->remote_load);
}

static void audit_class(totals *sum, slab_heap *heap, size_t size_class) {
    const heap_class *of = &heap->classes[size_class];
    void **floor = heap->floor[size_class], **top = heap->top[size_class];
    CHECK(of->stack <= floor && floor <= top && floor <= heap->limit[size_class]);
    CHECK(of->capacity == 0 || top <= of->stack + of->capacity);
    for (void **cached = floor; cached < top; cached++) {
        CHECK(map_kind(&heap->pool->map, *cached) == size_class);
        const slab *home = slab_of(heap->pool, *cached);
        size_t index = slab_index(home, *cached);
        CHECK(!(home->free[index / 64] >> index % 64 & 1));
        sum->accounts.cached++;
        sum->live_bytes -= class_size(size_class);
    }
    for (size_t shelf = 0; shelf < SHELVES; shelf++) {
        for (const list_node *node = of->shelves[shelf]; node; node = node->next) {
            const slab *listed = (const slab *)node;
            CHECK(listed->owner == heap && listed->size_class == size_class);
            CHECK(listed->shelf == shelf && listed->free_blocks > 0);
            CHECK(*node->from == node && sum->shelved_slabs > 0);
            sum->shelved_slabs--;
        }
    }
}

// The units that have no kind are in stashes, or hold records.
static void audit_unmarked(totals *sum, slab_heap *heap) {
    size_t stashed = 0, records = 0;
    for (size_t bin = 1; bin < STASH_BINS; bin++)
        for (char *span = heap->stash.bins[bin]; span && stashed <= heap->stash.units;
             span = map_entry(&heap->pool->map, span)->next_span)
            stashed += stash_bin_units(bin);
    CHECK(stashed == heap->stash.units);
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++)
        records += heap->classes[size_class].slabs;
    sum->records -= records;
    for (const list_node *node = heap->record_pages; node; node = node->next) {
        records -= ((const record_page *)node)->in_use;
        sum->unmarked_units--;
    }
    CHECK(records % PAGE_RECORDS == 0);
    sum->unmarked_units -= stash_units(heap) + records / PAGE_RECORDS;
}

slab_accounts slab_audit(slab_pool *pool) {
    totals sum = {0};
    for (const area *home = pool->map.lowest; home; home = home->higher)
        audit_area(&sum, home);
    for (slab_heap *heap = pool->heaps; heap; heap = heap->next) {
        for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++)
            audit_class(&sum, heap, size_class);
        audit_remote(&sum, heap);
        audit_unmarked(&sum, heap);
        sum.slab_units -= heap->slab_units;
    }
    CHECK(sum.mapped_extents == pool->mapped_extents && sum.idle_units == pool->idle_units);
    CHECK(sum.used_units == pool->used_units && sum.slab_units == 0 && sum.unmarked_units == 0);
    CHECK(sum.shelved_slabs == 0 && sum.records == 0);
    CHECK(sum.live_bytes == slab_measure(pool).in_use);
    slab_accounts *accounts = &sum.accounts;
    CHECK(accounts->free + accounts->cached + accounts->remote <= accounts->carved);
    accounts->in_use = accounts->carved - accounts->free - accounts->cached - accounts->remote;
    return *accounts;
}
