// Call sequences on slab's core, over several heaps and with mappings that fail. The ledger judges
// every call, and the pool must audit to the same number of live blocks.
//
// Input format 1: four bytes of switches, then steps. corpus/alloc depends on it.
#include "alloc/audit.h"
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "engine/abridge.h"
#include "engine/target.h"
#include "inject/pages.h"
#include "ref/alloc/ledger.h"

enum { THREADS = 4, SLOTS = 2048, NAMED_SLOTS = 256, CALLS_MAX = 4096, BURST_BYTES_MAX = 48 << 20 };
enum { FILLER_SLOTS = 64, STARVED_BLOCKS = 8, SIZE_STEP = 64 << 10 };
// In small calls.
enum { ABRIDGED_COST = 512 };

typedef enum {
    STEP_MALLOC,
    STEP_FREE,
    STEP_REALLOC,
    STEP_CALLOC,
    STEP_MEMALIGN,
    STEP_BURST,
    STEP_FREE_MANY,
    STEP_SWITCH_THREAD,
    STEP_EXIT_THREAD,
    STEP_TIDY,
    STEP_FAIL_MAPPINGS,
    STEP_AUDIT,
    STEPS,
} step;

static slab_pool *pool;
static slab_heap *heaps[THREADS]; // NULL until a thread allocates, and after it exits
static size_t thread;
static ledger book;
static size_t refusals_before_call, cost, cost_max;

static slab_heap *own_heap(void) {
    return heaps[thread] ? heaps[thread] : (heaps[thread] = heap_acquire(pool));
}

// NULL is fair only if the source really refused something.
static void *answer(void *block) {
    book.may_fail = fuzz_pages_refusals() > refusals_before_call;
    return block;
}

static void *call_malloc(size_t size) {
    return answer(own_heap() ? slab_allocate(own_heap(), size) : NULL);
}

static void call_free(void *block) {
    if (heaps[thread])
        slab_free(heaps[thread], block);
    else
        slab_free_slowly(pool, NULL, block);
}

static void *call_calloc(size_t count, size_t size) {
    return answer(own_heap() ? slab_allocate_zeroed(own_heap(), count * size) : NULL);
}

static void *call_realloc(void *block, size_t size) {
    if (!block)
        return call_malloc(size);
    if (size == 0) {
        call_free(block);
        return NULL;
    }
    return answer(own_heap() ? slab_resize(own_heap(), block, size) : NULL);
}

static void *call_memalign(size_t alignment, size_t size) {
    return answer(own_heap() ? slab_allocate_aligned(own_heap(), size, alignment) : NULL);
}

static size_t call_usable_size(void *block) {
    return slab_usable_size(pool, block);
}

// Roughly. The ledger touches up to three pages of a block, and slab may zero or copy all of them.
static size_t cost_of(call_kind kind, size_t size) {
    const bool fills = (kind == CALL_CALLOC || kind == CALL_REALLOC) && size <= BURST_BYTES_MAX;
    return 1 + min_size(size, 12 << 10) / 1024 + (fills ? size / (4 << 10) : 0);
}

static bool has_room(void) {
    return book.calls < CALLS_MAX && cost < cost_max;
}

static void call(call_kind kind, size_t slot, size_t size, size_t extra) {
    if (!call_takes_block(kind) && book.blocks[slot].start)
        call(CALL_FREE, slot, 0, 0);
    alloc_call next = {kind, (uint32_t)slot, size, extra};
    if (tracing()) {
        char text[CALL_TEXT_SIZE];
        alloc_call_describe(text, book.calls + 1, next);
        trace("%s", text);
    }
    reason why;
    cost += cost_of(kind, size);
    refusals_before_call = fuzz_pages_refusals();
    expect(ledger_call(&book, next, &why), &why);
}

// Leans toward the edges of classes, units and limits.
static size_t choose_size(choices *input) {
    switch (choose(input, 8)) {
    case 0:
        return choose(input, 256);
    case 1:
    case 2:
        return choose(input, 2048);
    case 3:
    case 4:
        return class_size(1 + (unsigned)choose(input, CLASS_COUNT - 1)) + choose(input, 3) - 1;
    case 5:
        return (1 + choose(input, 96)) * SIZE_STEP + choose(input, 3) - 1;
    case 6:
        return choose(input, 1 << 18);
    default:
        return (SIZE_MAX >> choose(input, 32)) - choose(input, 256) * 512;
    }
}

static void audit(void) {
    size_t in_units = 0;
    for (uint32_t slot = 0, seen = 0; seen < book.live; slot++) {
        const void *block = book.blocks[slot].start;
        seen += block != NULL;
        in_units += block && map_kind(&pool->map, block) != KIND_HUGE;
    }
    CHECK(slab_audit(pool).in_use == in_units);
}

// Two of these with no call between them make everything due.
static void let_time_pass(void) {
    if (!pool_has_timer(pool))
        return;
    trace("the timer ticks twice");
    slab_tick(pool);
    pool->timer = slab_tick(pool) ? TIMER_RUNNING : TIMER_OFF;
}

static void exit_thread(void) {
    trace("thread %zu exits", thread);
    if (heaps[thread])
        heap_release(heaps[thread]);
    heaps[thread] = NULL;
}

// A few bytes fill or empty many slots, so that short inputs reach many slabs and extents.
static void step_over_many(choices *input, step kind) {
    size_t first = choose(input, NAMED_SLOTS) * (SLOTS / NAMED_SLOTS),
           stride = 1 + choose(input, 7);
    size_t count = (size_t)2 << choose(input, 10),
           size = kind == STEP_BURST ? choose_size(input) : 0;
    count = min_size(count, 1 + BURST_BYTES_MAX / max_size(size, 1));
    for (size_t i = 0; i < count && has_room(); i++) {
        size_t slot = (first + i * stride) % SLOTS;
        if (kind == STEP_BURST || book.blocks[slot].start)
            call(kind == STEP_BURST ? CALL_MALLOC : CALL_FREE, slot, size, 0);
    }
}

static void step_over_one(choices *input, step kind) {
    size_t slot = choose(input, NAMED_SLOTS), size = kind == STEP_FREE ? 0 : choose_size(input);
    if (kind == STEP_MEMALIGN)
        call(CALL_MEMALIGN, slot, size, (size_t)1 << choose(input, 24));
    else if (kind == STEP_CALLOC)
        call(CALL_CALLOC, slot, size, 1);
    else
        call(kind == STEP_MALLOC ? CALL_MALLOC
             : kind == STEP_FREE ? CALL_FREE
                                 : CALL_REALLOC,
             slot, size, 0);
}

static void take_step(choices *input) {
    step kind = (step)choose(input, STEPS);
    if (kind <= STEP_MEMALIGN) {
        step_over_one(input, kind);
    } else if (kind <= STEP_FREE_MANY) {
        step_over_many(input, kind);
    } else if (kind == STEP_SWITCH_THREAD) {
        trace("thread %zu runs", thread = choose(input, THREADS));
    } else if (kind == STEP_EXIT_THREAD) {
        exit_thread();
    } else if (kind == STEP_TIDY) {
        trace("malloc_trim(0)");
        slab_trim(pool, heaps[thread]);
    } else if (kind == STEP_FAIL_MAPPINGS) {
        unsigned pattern = (unsigned)choose(input, 256);
        trace("of the next mappings, those in the mask %#x fail", pattern);
        fuzz_pages_fail(pattern);
    } else {
        let_time_pass();
        audit();
    }
}

// A mapping is needed only once the pool is full, which chosen steps seldom bring about.
static void run_out_of_memory(void) {
    trace("from here on every mapping fails");
    fuzz_pages_exhaust();
    for (size_t slot = SLOTS, size = EXTENT_BYTES;
         slot < SLOTS + FILLER_SLOTS && size >= UNIT_BYTES / 2;) {
        call(CALL_MALLOC, slot, size, 0);
        if (book.blocks[slot].start)
            slot++;
        else
            size /= 2;
    }
    for (size_t slot = 0, tried = 0; slot < NAMED_SLOTS && tried < STARVED_BLOCKS; slot++) {
        size_t size = book.blocks[slot].size;
        if (!book.blocks[slot].start)
            continue;
        call(CALL_REALLOC, slot, size + size / 2 + 1, 0);
        call(CALL_REALLOC, slot, size / 4 + 1, 0);
        tried++;
    }
}

static slab_switches choose_switches(choices *input) {
    static const unsigned caches[] = {128, 0, 1, 2, 3, 8, 31, CACHE_MAX},
                          drains[] = {32, 1, 2, DRAIN_MAX};
    slab_switches chosen = SLAB_DEFAULTS;
    chosen.cache = caches[choose(input, COUNT_OF(caches))];
    chosen.direct_refill = ~(choose(input, 256) * 0x0101010101010101);
    chosen.drain = drains[choose(input, COUNT_OF(drains))];
    chosen.idle_bytes = (size_t)32 << 20 >> 3 * choose(input, 4);
    chosen.timer = chosen.drain != 2;
    trace("cache=%u direct_refill=%#zx drain=%u idle_bytes=%zu timer=%d", chosen.cache,
          (size_t)chosen.direct_refill, chosen.drain, chosen.idle_bytes, chosen.timer);
    return chosen;
}

// Every input leaves the ledger empty, so one serves them all.
__attribute__((constructor)) static void open_ledger(void) {
    static const allocator table = {call_malloc,  call_free,     call_calloc,
                                    call_realloc, call_memalign, call_usable_size};
    reason why;
    require_to_start(ledger_open(&book, &table, SLOTS + FILLER_SLOTS, &why), &why);
    book.dense_bytes = 256;
    book.samples = 2;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    abridge_begin(&bytes, &size);
    abridge_all_but_one_in(WHOLE_ONE_IN);
    cost = 0;
    cost_max = abridged_to(SIZE_MAX, ABRIDGED_COST);
    choices input = {bytes, size};
    reason why;
    fuzz_pages_reset();
    pool = fuzz_pages.map(sizeof *pool, 0);
    pool_init(pool, &fuzz_pages, choose_switches(&input));
    book.calls = 0;
    book.may_fail = false;

    for (thread = 0; input.left > 0 && has_room();)
        take_step(&input);
    audit();
    if (fuzz_pages_refusals() > 0 && !is_abridged()) {
        run_out_of_memory();
        audit();
    }

    trace("every live block is freed");
    expect(ledger_free_all(&book, &why), &why);
    for (thread = 0; thread < THREADS; thread++)
        exit_thread();
    CHECK(slab_audit(pool).in_use == 0);
    slab_trim(pool, NULL);
    CHECK(slab_audit(pool).carved == 0);
    fuzz_pages_expect_only_bookkeeping();
    return 0;
}
