#include "alloc/audit.h"

#include "base/check.h"
#include "base/poison.h"

typedef struct {
    slab_accounts accounts;
    size_t superslabs, used_units, idle_units, listed_slabs;
} totals;

static void audit_slab(totals *sum, const slab *home) {
    size_t free_blocks = 0, words = divide_up(home->blocks, 64);
    for (size_t word = 0; word < words; word++) {
        CHECK((home->words_with_free >> word & 1) == (home->free[word] != 0));
        free_blocks += count_bits(home->free[word]);
    }
    CHECK(bit_length(home->words_with_free) <= words);
    CHECK(64 * (words - 1) + bit_length(home->free[words - 1]) <= home->blocks);
    CHECK(free_blocks == home->free_blocks);
    CHECK(home->blocks * class_size(home->size_class) <= (size_t)home->units * UNIT_BYTES);
    sum->accounts.carved += home->blocks;
    sum->accounts.free += free_blocks;
    sum->listed_slabs += free_blocks > 0;
}

static void audit_superslab(totals *sum, slab_pool *pool, const superslab *home) {
    CHECK((home->idle_units & ~home->free_units) == 0 && !(home->free_units & 1));
    sum->superslabs++;
    sum->idle_units += count_bits(home->idle_units);
    const uint8_t *kinds = map_entry(&pool->map, home);
    for (unsigned unit = 1; unit < SUPERSLAB_UNITS; unit++) {
        if (home->free_units >> unit & 1) {
            CHECK(kinds[unit] == KIND_NONE);
            continue;
        }
        unsigned first = home->first_unit[unit];
        const slab *within = &home->slabs[first];
        CHECK(first <= unit && unit < first + within->units && unit_of(within->start) == first);
        CHECK(kinds[unit] == (within->owner   ? within->size_class
                              : unit == first ? KIND_RUN
                                              : KIND_NONE));
        sum->used_units++;
        if (unit == first && within->owner)
            audit_slab(sum, within);
        else if (unit == first)
            sum->accounts.carved++;
    }
}

IGNORES_POISON static size_t audit_remote(const slab_heap *heap) {
    size_t blocks = 0;
    for (const remote_frees *message = heap->remote; message; message = message->next) {
        const slab *home = slab_of(message);
        unsigned index = slab_index(home, message);
        CHECK(home->owner == heap && message->bits >> index % 64 & 1);
        CHECK((home->free[index / 64] & message->bits) == 0);
        blocks += count_bits(message->bits);
        CHECK(blocks <= heap->remote_count);
    }
    CHECK(blocks == heap->remote_count);
    return blocks;
}

static void audit_heap(totals *sum, const slab_heap *heap) {
    for (unsigned c = 1; c < CLASS_COUNT; c++) {
        CHECK(heap->floor[c] <= heap->top[c] && heap->top[c] <= heap->limit[c]);
        for (void **cached = heap->floor[c]; cached < heap->top[c]; cached++) {
            const slab *home = slab_of(*cached);
            unsigned index = slab_index(home, *cached);
            CHECK(*map_entry(&heap->pool->map, *cached) == c);
            CHECK(!(home->free[index / 64] >> index % 64 & 1));
            sum->accounts.cached++;
        }
        for (const list_node *node = heap->classes[c].slabs; node; node = node->next) {
            const slab *listed = (const slab *)node;
            CHECK(listed->owner == heap && listed->size_class == c && listed->free_blocks > 0);
            CHECK(*node->from == node && sum->listed_slabs > 0);
            sum->listed_slabs--;
        }
    }
    sum->accounts.remote += audit_remote(heap);
}

slab_accounts slab_audit(slab_pool *pool) {
    totals sum = {0};
    for (unsigned longest = 0; longest < SUPERSLAB_UNITS; longest++)
        for (const list_node *node = pool->by_free_run[longest]; node; node = node->next)
            audit_superslab(&sum, pool, (const superslab *)node);
    for (const slab_heap *heap = pool->heaps; heap; heap = heap->next)
        audit_heap(&sum, heap);
    CHECK(sum.superslabs == pool->superslabs && sum.listed_slabs == 0);
    CHECK(sum.used_units == pool->used_units && sum.idle_units == pool->idle_units);
    slab_accounts *accounts = &sum.accounts;
    CHECK(accounts->free + accounts->cached + accounts->remote <= accounts->carved);
    accounts->in_use = accounts->carved - accounts->free - accounts->cached - accounts->remote;
    return *accounts;
}
