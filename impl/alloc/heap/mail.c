#include "alloc/heap/mail.h"

#include "alloc/heap/slabs.h"
#include "alloc/heap/stash.h"
#include "alloc/stats.h"
#include "base/poison.h"

IGNORES_POISON void mail_collect(slab_heap *heap) {
    if (!RELAXED(heap->remote))
        return;
    uint64_t load = 0;
    for (remote_frees *message = atomic_exchange(&heap->remote, NULL), *next; message;
         message = next) {
        next = message->next;
        uint64_t bits = message->bits;
        unsigned count = count_bits(bits);
        slab *home = slab_of(heap->pool, message);
        load += mail_load(count, heap->pool->shapes[home->size_class].size);
        stats_count(STAT_DRAINED, home->size_class, count);
        slab_mark_free(home, slab_index(home, message) / 64, bits, count);
    }
    stats_count(STAT_DRAINS, 0, 1);
    atomic_fetch_sub_explicit(&heap->remote_load, load, memory_order_relaxed);
}

void mail_attend(slab_heap *heap, bool must) {
    if (RELAXED(heap->is_unattended))
        heap->is_unattended = false;
    if (must || RELAXED(heap->remote_load) >> 32 >= heap->pool->switches.drain)
        mail_collect(heap);
}

void mail_collect_unattended(slab_heap *heap) {
    while (heap->remote && heap->is_unattended && heap_try_visit(heap)) {
        mail_collect(heap);
        heap_end_visit(heap);
    }
}

// What is being done for another heap, which owns the blocks in hand.
typedef struct {
    slab_heap *owner;
    bool is_direct; // its slabs may be changed
    remote_frees *first, *last;
    uint64_t load;
} delivery;

IGNORES_POISON static void post(const delivery *to) {
    slab_heap *owner = to->owner;
    uint64_t load =
        to->load + atomic_fetch_add_explicit(&owner->remote_load, to->load, memory_order_relaxed);
    remote_frees *head = RELAXED(owner->remote);
    do
        to->last->next = head;
    while (!atomic_compare_exchange_weak(&owner->remote, &head, to->first));
    if ((uint32_t)load > 2 * owner->pool->switches.drain && heap_try_visit(owner)) {
        owner->is_unattended = true;
        mail_collect(owner);
        heap_end_visit(owner);
    }
}

static void finish(const delivery *to) {
    if (!to->owner)
        return;
    if (to->is_direct)
        heap_end_visit(to->owner);
    else
        post(to);
    mail_collect_unattended(to->owner);
}

IGNORES_POISON static void add_message(delivery *to, remote_frees *message, uint64_t bits) {
    message->next = to->first;
    message->bits = bits;
    to->first = message;
    to->last = to->last ? to->last : message;
}

void mail_return(slab_pool *pool, slab_heap *heap, void *const *blocks, size_t count) {
    delivery to = {0};
    size_t size = count ? pool->shapes[slab_of(pool, *blocks)->size_class].size : 0;
    if (heap)
        heap_count_held(heap, -(count * size));
    else
        atomic_fetch_add_explicit(&pool->heapless_bytes, count * size, memory_order_relaxed);
    for (size_t i = 0; i < count;) {
        void *first = blocks[i];
        slab *home = slab_of(pool, first);
        CHECK(home && "a block was freed twice");
        size_t index = slab_index(home, first), word = index / 64, from = i;
        uint64_t bits = UINT64_C(1) << index % 64;
        // Blocks are often freed beside their neighbours, and those of one word go together.
        uintptr_t base = (uintptr_t)home->start + word * 64 * size,
                  bytes = min_size(64, home->blocks - word * 64) * size;
        for (i++; i < count && (uintptr_t)blocks[i] - base < bytes; i++) {
            uint64_t bit = UINT64_C(1) << slab_index(home, blocks[i]) % 64;
            CHECK(!(bits & bit) && "a block was freed twice");
            bits |= bit;
        }
        slab_heap *owner = home->owner;
        if (UNLIKELY(owner != heap) && owner != to.owner) {
            finish(&to);
            to = (delivery){owner, RELAXED(owner->is_unattended) && heap_try_visit(owner)};
        }
        if (LIKELY(owner == heap) || to.is_direct) {
            slab_mark_free(home, word, bits, (unsigned)(i - from));
        } else {
            add_message(&to, first, bits);
            to.load += mail_load(i - from, size);
        }
    }
    finish(&to);
}
