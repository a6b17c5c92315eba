#include "alloc/heap.h"

#include <string.h>

#include "alloc/stats.h"
#include "base/check.h"
#include "base/poison.h"

enum { CACHE_BYTES_MAX = 512 << 10, FIRST_BATCH = 4 };
// A cache line between stacks, or their floors would all fall in one set of the L1 cache.
enum { STACK_SKEW = 8 };

static size_t cache_capacity(const slab_pool *pool, unsigned size_class) {
    return min_size(pool->switches.cache, CACHE_BYTES_MAX / class_size(size_class));
}

static slab_heap *new_heap(slab_pool *pool) {
    size_t places = 0;
    for (unsigned c = 1; c < CLASS_COUNT; c++)
        places += cache_capacity(pool, c) + STACK_SKEW;
    slab_heap *heap = pool->source->map(sizeof *heap + places * sizeof(void *), 0);
    if (!heap)
        return NULL;
    void **stack = heap->stacks;
    for (unsigned c = 1; c < CLASS_COUNT; c++) {
        heap->top[c] = heap->floor[c] = stack;
        heap->limit[c] = stack + cache_capacity(pool, c);
        stack = heap->limit[c] + STACK_SKEW;
    }
    heap->pool = pool;
    heap->next = pool->heaps;
    return pool->heaps = heap;
}

slab_heap *heap_acquire(slab_pool *pool) {
    pool_lock(pool);
    slab_heap *heap = pool->orphans;
    if (heap)
        pool->orphans = heap->next_orphan;
    else
        heap = new_heap(pool);
    pool_unlock(pool);
    return heap;
}

// Takes back the blocks whose bits are given, and gives up a slab that empties, unless it is the
// class's only one.
static void mark_free(slab_heap *heap, slab *home, unsigned word, uint64_t bits) {
    CHECK((home->free[word] & bits) == 0 && "a block was freed twice");
    list_node **slabs = &heap->classes[home->size_class].slabs;
    if (home->free_blocks == 0)
        list_push(slabs, &home->node);
    home->free[word] |= bits;
    home->words_with_free |= UINT64_C(1) << word;
    home->free_blocks += (uint16_t)count_bits(bits);
    if (home->free_blocks == home->blocks && (*slabs != &home->node || home->node.next)) {
        list_remove(&home->node);
        pool_give_units(heap->pool, home);
    }
}

// Messages for one owner, to be posted together.
typedef struct {
    slab_heap *owner;
    remote_frees *first, *last;
    size_t blocks;
} outbox;

IGNORES_POISON static void post(outbox *box) {
    if (!box->first)
        return;
    atomic_fetch_add_explicit(&box->owner->remote_count, box->blocks, memory_order_relaxed);
    remote_frees *head = atomic_load_explicit(&box->owner->remote, memory_order_relaxed);
    do
        box->last->next = head;
    while (!atomic_compare_exchange_weak_explicit(&box->owner->remote, &head, box->first,
                                                  memory_order_release, memory_order_relaxed));
    *box = (outbox){0};
}

IGNORES_POISON static void add_message(outbox *box, slab_heap *owner, remote_frees *message,
                                       uint64_t bits) {
    if (owner != box->owner)
        post(box);
    message->next = box->first;
    message->bits = bits;
    *box =
        (outbox){owner, message, box->last ? box->last : message, box->blocks + count_bits(bits)};
}

void heap_return_blocks(slab_heap *heap, void *const *blocks, size_t count) {
    outbox box = {0};
    for (size_t i = 0; i < count;) {
        void *first = blocks[i];
        slab *home = slab_of(first);
        unsigned index = slab_index(home, first), word = index / 64;
        uint64_t bits = UINT64_C(1) << index % 64;
        // Blocks are often freed beside their neighbours, and those of one word go together.
        for (i++; i < count && ((uintptr_t)blocks[i] ^ (uintptr_t)first) < UNIT_BYTES; i++) {
            index = slab_index(home, blocks[i]);
            if (index / 64 != word)
                break;
            CHECK(!(bits >> index % 64 & 1) && "a block was freed twice");
            bits |= UINT64_C(1) << index % 64;
        }
        if (heap && home->owner == heap)
            mark_free(heap, home, word, bits);
        else
            add_message(&box, home->owner, first, bits);
    }
    post(&box);
}

IGNORES_POISON static void collect_remote(slab_heap *heap) {
    remote_frees *message = atomic_exchange_explicit(&heap->remote, NULL, memory_order_acquire);
    size_t blocks = 0;
    for (remote_frees *next; message; message = next) {
        next = message->next;
        uint64_t bits = message->bits;
        slab *home = slab_of(message);
        blocks += count_bits(bits);
        stats_count(STAT_DRAINED, home->size_class, count_bits(bits));
        mark_free(heap, home, slab_index(home, message) / 64, bits);
    }
    stats_count(STAT_DRAINS, 0, blocks > 0);
    atomic_fetch_sub_explicit(&heap->remote_count, blocks, memory_order_relaxed);
}

static bool add_slab(slab_heap *heap, unsigned size_class) {
    unsigned units = class_units(size_class);
    slab *fresh = pool_take_units(heap->pool, units, size_class, false);
    if (!fresh) {
        heap_tidy_orphans(heap->pool);
        fresh = pool_take_units(heap->pool, units, size_class, true);
    }
    if (!fresh)
        return false;
    size_t size = class_size(size_class), blocks = (size_t)units * UNIT_BYTES / size;
    size_t words = divide_up(blocks, 64);
    stats_count(STAT_SLABS, size_class, 1);
    fresh->owner = heap;
    fresh->reciprocal = (uint32_t)divide_up((size_t)1 << 32, size);
    fresh->blocks = fresh->free_blocks = (uint16_t)blocks;
    fresh->size_class = (uint8_t)size_class;
    fresh->words_with_free = UINT64_MAX >> (64 - words);
    memset(fresh->free, 0xff, words * sizeof *fresh->free);
    fresh->free[words - 1] >>= 64 * words - blocks;
    list_push(&heap->classes[size_class].slabs, &fresh->node);
    return true;
}

// Writes `count` of the slab's free blocks just below `end`, the lowest address on top.
static void take_from_slab(slab *home, void **end, size_t count) {
    size_t size = class_size(home->size_class);
    home->free_blocks -= (uint16_t)count;
    if (home->free_blocks == 0)
        list_remove(&home->node);
    for (void **stop = end - count; end > stop;) {
        unsigned word = (unsigned)__builtin_ctzll(home->words_with_free);
        uint64_t bits = home->free[word];
        char *base = home->start + size * 64 * word;
        for (; bits && end > stop; bits &= bits - 1)
            *--end = base + size * (unsigned)__builtin_ctzll(bits);
        home->free[word] = bits;
        if (!bits)
            home->words_with_free &= home->words_with_free - 1;
    }
}

// Writes up to `wanted` blocks from `out` on, and starts a new slab only if there is none at all.
static size_t take_blocks(slab_heap *heap, unsigned size_class, void **out, size_t wanted) {
    heap_class *from = &heap->classes[size_class];
    if (atomic_load_explicit(&heap->remote_count, memory_order_relaxed) >=
        heap->pool->switches.drain)
        collect_remote(heap);
    if (!from->slabs && !add_slab(heap, size_class))
        return 0;
    size_t taken = 0;
    while (taken < wanted && from->slabs) {
        slab *home = (slab *)from->slabs;
        size_t count = min_size(wanted - taken, home->free_blocks);
        take_from_slab(home, out + (taken += count), count);
    }
    return taken;
}

// Without direct refill, blocks are first linked through their own memory, and then unlinked.
IGNORES_POISON static void pass_through_list(void **blocks, size_t count) {
    void *head = NULL;
    for (size_t i = 0; i < count; i++) {
        *(void *volatile *)blocks[i] = head;
        head = blocks[i];
    }
    for (; head; head = *(void *volatile *)head)
        blocks[--count] = head;
}

void *heap_refill(slab_heap *heap, unsigned size_class) {
    heap_class *from = &heap->classes[size_class];
    size_t capacity = (size_t)(heap->limit[size_class] - heap->floor[size_class]);
    void *only, **out = capacity ? heap->floor[size_class] : &only;
    // Half a cache at most, which leaves room for frees.
    from->batch =
        (unsigned)min_size(max_size((size_t)2 * from->batch, FIRST_BATCH), capacity / 2 + 1);
    size_t taken = take_blocks(heap, size_class, out, from->batch);
    if (taken == 0)
        return NULL;
    bool direct = heap->pool->switches.direct_refill >> size_class & 1;
    stats_count(STAT_REFILLS, size_class, 1);
    stats_count(STAT_DIRECT, size_class, direct);
    stats_count(STAT_TAKEN, size_class, taken);
    if (!direct)
        pass_through_list(out, taken);
    heap->top[size_class] += taken - 1;
    return out[taken - 1];
}

void heap_overflow(slab_heap *heap, unsigned size_class, void *block) {
    void **floor = heap->floor[size_class];
    size_t count = (size_t)(heap->top[size_class] - floor), older = count - count / 2;
    stats_count(STAT_OVERFLOWS, size_class, 1);
    if (count == 0) {
        heap_return_blocks(heap, &block, 1);
        return;
    }
    heap_return_blocks(heap, floor, older);
    memmove(floor, floor + older, (count - older) * sizeof *floor);
    heap->top[size_class] -= older;
    *heap->top[size_class]++ = block;
}

void heap_tidy(slab_heap *heap) {
    collect_remote(heap);
    for (unsigned c = 1; c < CLASS_COUNT; c++) {
        heap_return_blocks(heap, heap->floor[c], (size_t)(heap->top[c] - heap->floor[c]));
        heap->top[c] = heap->floor[c];
        heap->classes[c].batch = 0;
        for (list_node *node = heap->classes[c].slabs, *next; node; node = next) {
            next = node->next;
            if (((slab *)node)->free_blocks == ((slab *)node)->blocks) {
                list_remove(node);
                pool_give_units(heap->pool, (slab *)node);
            }
        }
    }
}

void heap_release(slab_heap *heap) {
    slab_pool *pool = heap->pool;
    heap_tidy(heap);
    pool_lock(pool);
    heap->next_orphan = pool->orphans;
    pool->orphans = heap;
    pool_unlock(pool);
}

void heap_tidy_orphans(slab_pool *pool) {
    // Those with mail are taken off the list, which makes them this thread's for the moment.
    slab_heap *taken = NULL;
    pool_lock(pool);
    for (slab_heap **link = &pool->orphans, *orphan; (orphan = *link);) {
        if (!atomic_load_explicit(&orphan->remote, memory_order_relaxed)) {
            link = &orphan->next_orphan;
            continue;
        }
        *link = orphan->next_orphan;
        orphan->next_orphan = taken;
        taken = orphan;
    }
    pool_unlock(pool);
    for (slab_heap *next; taken; taken = next) {
        next = taken->next_orphan;
        heap_release(taken);
    }
}
