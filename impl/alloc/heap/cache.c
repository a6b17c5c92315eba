#include "alloc/heap/cache.h"

#include <linux/membarrier.h>
#include <string.h>
#include <sys/syscall.h>

#include "alloc/heap/borrow.h"
#include "alloc/heap/mail.h"
#include "alloc/heap/slabs.h"
#include "alloc/stats.h"
#include "base/poison.h"

// A hot class's cache starts with the first. It doubles up to the second if it stays busy, and up
// to the third if it is now full and now empty.
enum { CACHE_BYTES_FIRST = 32 << 10, CACHE_BYTES_BUSY = 256 << 10, CACHE_BYTES_MAX = 512 << 10 };
// So many slow paths make a class busy. It turns hot then, or once its blocks would fill a few
// slabs.
enum { TRIPS = 32, COLD_SLABS = 4 };
enum { FIRST_BATCH = 4, COLD_BYTES = 1 << 10 };
// A cache line between stacks, or their floors would all fall in one set of the L1 cache.
enum { STACK_SKEW = 8 };

static size_t blocks_in(const slab_pool *pool, size_t size_class, size_t bytes) {
    size_t blocks = bytes * pool->shapes[size_class].reciprocal >> 32;
    return min_size(pool->switches.cache, max_size(blocks, 1));
}

static size_t stack_places(const slab_pool *pool, size_t size_class) {
    return STACK_SKEW + max_size(blocks_in(pool, size_class, CACHE_BYTES_MAX), 1);
}

size_t cache_stack_places(const slab_pool *pool) {
    size_t places = 0;
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++)
        places += stack_places(pool, size_class);
    return places;
}

static void set_bound(_Atomic(void **) *bound, void **place) {
    atomic_store_explicit(bound, place, memory_order_relaxed);
}

// The cache then holds the first `count` blocks of its stack.
static void set_stack(slab_heap *heap, size_t size_class, size_t count) {
    const heap_class *of = &heap->classes[size_class];
    set_bound(&heap->floor[size_class], of->stack);
    set_bound(&heap->top[size_class], of->stack + count);
    set_bound(&heap->limit[size_class], of->stack + of->capacity);
}

void cache_init(slab_heap *heap) {
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++) {
        heap->classes[size_class].stack = heap->cold_stacks[size_class];
        set_stack(heap, size_class, 0);
    }
}

static size_t first_capacity(const slab_heap *heap, size_t size_class) {
    return heap->classes[size_class].is_hot
               ? blocks_in(heap->pool, size_class, CACHE_BYTES_FIRST)
               : min_size(blocks_in(heap->pool, size_class, COLD_BYTES), COLD_CAPACITY);
}

static void set_capacity(slab_heap *heap, size_t size_class, size_t capacity) {
    heap_class *of = &heap->classes[size_class];
    size_t size = heap->pool->shapes[size_class].size;
    heap->spare_bytes += excess_over(capacity * size, CACHE_BYTES_FIRST) -
                         excess_over(of->capacity * size, CACHE_BYTES_FIRST);
    of->capacity = (uint16_t)capacity;
}

// Its cache is empty.
static void make_hot(slab_heap *heap, size_t size_class) {
    heap_class *of = &heap->classes[size_class];
    of->is_hot = true;
    of->stack = heap->unused_stacks + STACK_SKEW;
    of->stack[-1] = heap; // a prefetch of an unmapped address is slow
    heap->unused_stacks += stack_places(heap->pool, size_class);
    set_capacity(heap, size_class, first_capacity(heap, size_class));
}

// Counts a slow path. The cache is empty, unless the class is hot and has room already.
static void warm_up(slab_heap *heap, size_t size_class, bool is_overflow) {
    heap_class *of = &heap->classes[size_class];
    const slab_pool *pool = heap->pool;
    const class_shape *shape = &pool->shapes[size_class];
    bool is_due = ++of->trips > TRIPS, has_turned = of->overflowed && !is_overflow;
    if (!of->is_hot &&
        (is_due || !RELAXED(pool->commons) ||
         (size_t)of->trips * shape->size > (size_t)COLD_SLABS * shape->first_units * UNIT_BYTES)) {
        make_hot(heap, size_class);
    } else if (of->capacity == 0) {
        set_capacity(heap, size_class, first_capacity(heap, size_class));
    } else if (of->is_hot && (has_turned || is_due)) {
        size_t most = blocks_in(pool, size_class, has_turned ? CACHE_BYTES_MAX : CACHE_BYTES_BUSY);
        set_capacity(heap, size_class,
                     max_size(of->capacity, min_size((size_t)2 * of->capacity, most)));
    }
    of->trips = is_due ? 0 : of->trips;
    of->overflowed = is_overflow;
    of->quiet_ticks = 0;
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

// Fills the bottom of the empty stack, which always has a place for one block.
static size_t fill(slab_heap *heap, size_t size_class) {
    heap_class *of = &heap->classes[size_class];
    // Small blocks are borrowed eight at a time, so that two threads seldom share a cache line.
    size_t room = of->capacity == COLD_CAPACITY ? COLD_CAPACITY : 1, taken = 0;
    if (!of->is_hot &&
        (taken = borrow_from_commons(heap->pool, size_class, of->stack + room, room)) == 0)
        make_hot(heap, size_class);
    if (of->is_hot) {
        // Half a cache at most, which leaves room for frees.
        room = min_size(max_size((size_t)2 * of->batch, FIRST_BATCH), of->capacity / 2U + 1);
        of->batch = (uint16_t)room;
        mail_attend(heap, !slabs_have_block(heap, size_class));
        if (!(taken = borrow_from_sleeper(heap, size_class, of->stack + room, room)))
            taken = slabs_take(heap, size_class, of->stack + room, room);
    }
    if (taken < room)
        memmove(of->stack, of->stack + room - taken, taken * sizeof *of->stack);
    return taken;
}

void *cache_refill(slab_heap *heap, size_t size_class) {
    heap_class *of = &heap->classes[size_class];
    void *block = NULL;
    heap_hold(heap);
    // The pop may have failed only because the timer was looking.
    if (!cache_pop(heap, &block, size_class)) {
        warm_up(heap, size_class, false);
        size_t taken = fill(heap, size_class);
        bool direct = heap->pool->switches.direct_refill >> size_class & 1;
        stats_count(STAT_REFILLS, size_class, 1);
        stats_count(STAT_DIRECT, size_class, direct);
        stats_count(STAT_TAKEN, size_class, taken);
        if (!direct)
            pass_through_list(of->stack, taken);
        heap_count_held(heap, taken * heap->pool->shapes[size_class].size);
        block = taken ? of->stack[--taken] : NULL;
        set_stack(heap, size_class, taken);
    }
    heap_let_go(heap);
    return block;
}

// Keeps the newest blocks, at the bottom of the stack.
static void return_older(slab_heap *heap, size_t size_class, size_t kept) {
    void **floor = RELAXED(heap->floor[size_class]), **top = RELAXED(heap->top[size_class]);
    mail_return(heap->pool, heap, floor, (size_t)(top - floor) - kept);
    memmove(heap->classes[size_class].stack, top - kept, kept * sizeof *top);
}

void cache_overflow(slab_heap *heap, size_t size_class, void *block) {
    heap_class *of = &heap->classes[size_class];
    stats_count(STAT_OVERFLOWS, size_class, 1);
    heap_hold(heap);
    size_t count = (size_t)(RELAXED(heap->top[size_class]) - RELAXED(heap->floor[size_class])),
           kept = of->is_hot && of->capacity > 0 ? count / 2 : 0;
    return_older(heap, size_class, kept);
    warm_up(heap, size_class, true);
    if (of->capacity > 0)
        of->stack[kept++] = block;
    else
        mail_return(heap->pool, heap, &block, 1);
    set_stack(heap, size_class, kept);
    heap_let_go(heap);
}

void cache_empty_all(slab_heap *heap) {
    for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++) {
        heap->classes[size_class].batch = 0;
        if (RELAXED(heap->top[size_class]) > RELAXED(heap->floor[size_class])) {
            return_older(heap, size_class, 0);
            set_stack(heap, size_class, 0);
        }
    }
}

static bool all_threads_pass_a_barrier(void) {
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
           syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void cache_confiscate(slab_heap *heap, uint64_t classes) {
    void **floors[CLASS_COUNT], **tops[CLASS_COUNT];
    bool has_blocks = false;
    for (uint64_t rest = classes; rest; rest &= rest - 1) {
        size_t size_class = (size_t)__builtin_ctzll(rest);
        floors[size_class] = heap->floor[size_class];
        // A pop that is failing has the top just below the floor.
        tops[size_class] = heap->top[size_class];
        if (tops[size_class] < floors[size_class])
            tops[size_class] = floors[size_class];
        heap->floor[size_class] = tops[size_class];
        has_blocks |= tops[size_class] > floors[size_class];
    }
    bool is_safe = !has_blocks || all_threads_pass_a_barrier();
    for (uint64_t rest = classes; rest; rest &= rest - 1) {
        size_t size_class = (size_t)__builtin_ctzll(rest);
        if (!is_safe || heap->top[size_class] < tops[size_class]) {
            heap->floor[size_class] = floors[size_class];
            continue;
        }
        // The next free takes the slow path, which asks for the timer again.
        heap->limit[size_class] = tops[size_class];
        set_capacity(heap, size_class, 0);
        heap->classes[size_class].batch = 0;
        mail_return(heap->pool, heap, floors[size_class],
                    (size_t)(tops[size_class] - floors[size_class]));
    }
}
