// More blocks, calls and bytes than a narrow counter holds.
#include <stdio.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "cases/alloc/model/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"
#include "ref/alloc/contract.h"
#include "ref/alloc/sparse.h"

enum { PAST_16_BITS = (1 << 16) + 1500, PAST_24_BITS = (1 << 24) + 70000 };
static const size_t GIB = (size_t)1 << 30;

// Ordinary lives go on between the steps of a vast one.
static void live_vastly(void *opaque) {
    const life *plan = opaque;
    rng generator = rng_stream(plan->seed, 0);
    life_range range = mixture_quick_range(true);
    cohort vast = cohort_begin(plan, MIXTURE_SLOTS);
    trial_need_memory(life_bytes(plan) + life_bytes(plan) / 8 + GIB / 4, vast.story);
    places_pin(0);
    book_open(MIXTURE_SLOTS + plan->count, 16);
    book.samples = 0;
    for (bool more = true; more;) {
        more = cohort_advance(&vast);
        mixture_run(&range, &generator, 2000);
    }
    mixture_finish();
}

static void try_vast_life(life plan, uint32_t count, size_t size) {
    plan.count = count;
    plan.size = size;
    if (plan.has[BIRTH] >= BY_OPERATOR || trial.record->births >> plan.has[BIRTH] & 1)
        trial_require(trial_apart(live_vastly, &plan, 0));
}

// The heap grows large, empties, has time to give its memory back, and must then reuse it all.
static void ebb_and_flow(void *opaque) {
    enum { TIDES_MAX = 10, IDLE_MS = 3600000 };
    life plan = {{[ORDER] = SCATTERED}, .size = *(size_t *)opaque};
    plan.count = (uint32_t)((GIB / 2 + GIB / 8) / plan.size);
    cohort vast = cohort_begin(&plan, 0);
    trial_need_memory(GIB, vast.story);
    clocks_take_over();
    book_open(plan.count, 16);
    book.samples = 0;
    size_t addresses = 0, resident = 0;
    for (int tide = 0; tide < TIDES_MAX; tide++) {
        cohort_finish(&vast);
        clocks_advance(IDLE_MS);
        if (tide > 0 && process_bytes(false) < addresses + GROWTH_ALLOWED &&
            process_bytes(true) < resident + GROWTH_ALLOWED)
            return;
        addresses = process_bytes(false);
        resident = process_bytes(true);
        trial_need_memory(GIB, vast.story);
    }
    trial_fail("the process grew by over %d MiB in each of %d repeats", GROWTH_ALLOWED >> 20,
               TIDES_MAX);
}

// The ledger would take too long over these, so each block only holds its own number.
static uint64_t *numbered_block(size_t size, uint64_t number) {
    uint64_t *block = trial.table->malloc(size);
    if (!block)
        trial_refused(size, "malloc gave NULL");
    if ((uintptr_t)block % min_size(size, 16) != 0)
        trial_fail("malloc(%zu) gave %p, which is not aligned", size, (void *)block);
    block[0] = block[size / 8 - 1] = ~number;
    if (number % 1024 == 0)
        trial_progress();
    if (number % 65536 == 0)
        trial_check_pace();
    return block;
}

static void free_numbered(uint64_t *block, size_t size, uint64_t number) {
    if (block[0] != ~number || block[size / 8 - 1] != ~number)
        trial_fail("block %zu, at %p, was overwritten or given out twice", (size_t)number,
                   (void *)block);
    trial.table->free(block);
    if (number % 1024 == 0)
        trial_progress();
}

static void hold_millions(void *unused) {
    enum { BYTES = 16, SAMPLE = 1 << 16, REPLACED = 2 * (PAST_24_BITS - (1 << 24)) };
    (void)unused;
    trial_doing("%d x malloc(%d), all live at once", PAST_24_BITS, BYTES);
    trial_need_memory((size_t)PAST_24_BITS * (BYTES + sizeof(void *)), "holding 2^24 blocks");
    uint64_t **blocks = pages_map(PAST_24_BITS * sizeof *blocks, 0);
    if (!blocks)
        trial_skip("there is no memory to list the blocks");
    size_t before = process_bytes(true);
    for (size_t i = 0; i < PAST_24_BITS; i++) {
        blocks[i] = numbered_block(BYTES, i);
        // By now it is known what a block costs with this allocator.
        if (i == 4 * SAMPLE)
            trial_need_memory(excess_over(process_bytes(true), before) * (PAST_24_BITS / i + 1),
                              "holding 2^24 blocks");
    }
    // The count passes 2^24 downwards, and then upwards again.
    for (size_t i = 0; i < REPLACED; i++)
        free_numbered(blocks[i * 64], BYTES, i * 64);
    for (size_t i = 0; i < REPLACED; i++)
        blocks[i * 64] = numbered_block(BYTES, i * 64);
    for (size_t i = 0; i < PAST_24_BITS; i++)
        free_numbered(blocks[i], BYTES, i);
    for (size_t i = 0; i < SAMPLE; i++)
        blocks[i] = numbered_block(BYTES, i);
    for (size_t i = 0; i < SAMPLE; i++)
        free_numbered(blocks[i], BYTES, i);
}

// Old blocks wait in the ledger while 2^24 others, of over 4 GiB in all, come and go. Then each
// kind of life is lived 2^16 times.
static void grow_old(void *unused) {
    enum { BYTES = 272, HELD = 4, OLD_SLOT = MIXTURE_SLOTS, OLD = 64 };
    (void)unused;
    rng generator = trial_stream(1);
    life_range range = mixture_quick_range(true);
    places_pin(0);
    book_open(OLD_SLOT + OLD + 1, 64);
    mixture_run(&range, &generator, 8000);
    for (uint32_t i = 0; i < OLD; i++)
        book_call((alloc_call){CALL_MALLOC, 0, BYTES}, OLD_SLOT + i);
    trial_doing("%d x malloc(%d) and free, with %d live at once", PAST_24_BITS, BYTES, HELD);
    uint64_t *held[HELD];
    for (size_t i = 0; i < PAST_24_BITS + HELD; i++) {
        if (i >= HELD)
            free_numbered(held[i % HELD], BYTES, i - HELD);
        if (i < PAST_24_BITS)
            held[i % HELD] = numbered_block(BYTES, i);
    }
    static const life repeated[] = {
        {{[BIRTH] = CALL_CALLOC, [RESIZE] = DOUBLED}, 1 << 8, 24, 1, 1},
        {{[BIRTH] = CALL_POSIX_MEMALIGN, [ALIGNMENT] = AT_256}, 0, 2000, 64, 1},
        {{0}, 0, 40000, 1, 1},
        {{0}, 0, 300000, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(repeated); i++) {
        cohort group = cohort_begin(&repeated[i], OLD_SLOT + OLD);
        for (size_t round = 0; round < PAST_16_BITS; round++)
            cohort_finish(&group);
    }
    trial_doing("%d x realloc of one block, each by a byte", PAST_16_BITS);
    for (size_t size = 1; size <= PAST_16_BITS; size++)
        book_call((alloc_call){CALL_REALLOC, 0, 1 + size % 8192}, OLD_SLOT + OLD);
    mixture_run(&range, &generator, 8000);
    mixture_finish();
    book_check_all();
}

enum { PASSING_MAX = 2500 };

typedef struct {
    size_t size, count, total;
    place freed_on;
    uint64_t *blocks[PASSING_MAX];
} passage;

static void free_passing(void *opaque) {
    passage *own = opaque;
    for (size_t i = 0; i < own->count; i++)
        free_numbered(own->blocks[i], own->size, i + 1);
}

// Bursts that are too long for a thread's cache, through pages that one block keeps in use.
static void age_pages(void *opaque) {
    passage *own = opaque;
    trial_doing("%zu x malloc(%zu) and free%s, in bursts of %zu beside a block that stays",
                own->total, own->size, own->freed_on == THREAD_1 ? " on thread 1" : "", own->count);
    places_pin(0);
    uint64_t *kept = numbered_block(own->size, 0);
    // Its page then has a neighbour to run into.
    uint64_t *neighbour = numbered_block(PAST_16_BITS / 16 * 16, 0);
    for (size_t passed = 0; passed < own->total; passed += own->count) {
        for (size_t i = 0; i < own->count; i++)
            own->blocks[i] = numbered_block(own->size, i + 1);
        place_run(own->freed_on, free_passing, own, 0);
        trial_check_pace();
    }
    free_numbered(kept, own->size, 0);
    free_numbered(neighbour, PAST_16_BITS / 16 * 16, 0);
}

enum { THINNED_MAX = 1 << 17, THINNED_BYTES = 16 << 20, SURVIVORS = 120 };

typedef struct {
    size_t size, count, stride; // the last is between survivors
    uint64_t **blocks;
} population;

static void free_survivors(void *opaque) {
    const population *all = opaque;
    for (size_t i = 0; i < all->count; i += all->stride)
        free_numbered(all->blocks[i], all->size, i);
}

// Each survivor is the last block of its page, so a cache that is emptied frees many pages at once.
static void thin_out(void *size) {
    const size_t count = min_size(THINNED_MAX, THINNED_BYTES / *(size_t *)size);
    population all = {*(size_t *)size, count, 1 + count / SURVIVORS,
                      pages_map(THINNED_MAX * sizeof(void *), 0)};
    if (!all.blocks)
        trial_skip("there is no memory to list the blocks");
    trial_doing("the frees of about %d scattered survivors of %zu x malloc(%zu)", SURVIVORS,
                all.count, all.size);
    for (place where = MAIN_THREAD; where <= NEW_THREAD; where += NEW_THREAD - MAIN_THREAD) {
        for (size_t i = 0; i < all.count; i++)
            all.blocks[i] = numbered_block(all.size, i);
        for (size_t i = 0; i < all.count; i++)
            if (i % all.stride != 0)
                free_numbered(all.blocks[i], all.size, i);
        place_run(where, free_survivors, &all, 0);
        if (trial.trim)
            trial.trim(0);
    }
}

// A block at a new address is made resident, so that it shows if it is lost.
static void replace_block(void *opaque) {
    static const void *latest;
    size_t size = *(size_t *)opaque;
    uint64_t *block = numbered_block(size, 1);
    for (size_t at = page_size(); block != latest && at < size - sizeof *block; at += page_size())
        block[at / sizeof *block] = 1;
    latest = block;
    free_numbered(block, size, 1);
    trial_progress();
}

// A count that wraps may lose only one block in 2^16. That takes many rounds to see, which are
// cheap if the allocator caches such blocks at all.
static void lose_rarely(void *size) {
    enum { ROUNDS_A_LOOK = 64, BUDGET_NS = 20000000 };
    size_t rounds = 0, bytes = *(size_t *)size;
    trial_doing("malloc(%zu) and free, over and over", bytes);
    for (uint64_t start = clock_cpu_ns();
         rounds < PAST_16_BITS &&
         (rounds % ROUNDS_A_LOOK != 0 || clock_cpu_ns() - start < BUDGET_NS);
         rounds++)
        replace_block(size);
    trial_judge_growth(&(repeated_work){replace_block, size, rounds, bytes});
}

void model_counts(void) {
    static const struct {
        life plan;
        size_t size;
    } crowds[] = {
        {{{[ENDING] = HALF_REPLACED}}, 8},
        {{{[DIES_ON] = THREAD_1, [ENDING] = HALF_REPLACED}}, 32},
        {{{[BORN_ON] = NEW_THREAD, [DIES_ON] = MAIN_THREAD, [ENDING] = CALLOC_FOLLOWS}}, 64},
        {{{[BORN_ON] = THREAD_1, [DIES_ON] = THREAD_2, [ORDER] = NEWEST_FIRST}}, 200},
        {{{[BIRTH] = CALL_POSIX_MEMALIGN, [ALIGNMENT] = AT_256}, .alignment = 64}, 48},
        {{{[BIRTH] = CALL_CALLOC, [ORDER] = SCATTERED}}, 1000}};
    for (size_t i = 0; i < COUNT_OF(crowds); i++)
        try_vast_life(crowds[i].plan, PAST_16_BITS * (i < 2 ? 2 : 1), crowds[i].size);
    for (size_t size = 5000; size < 16 << 20; size *= 4)
        trial_require(trial_apart(lose_rarely, &size, 0));
    for (size_t size = 16; size <= 16 << 10; size *= 4)
        for (place where = MAIN_THREAD; where <= THREAD_1; where++)
            trial_require(
                trial_apart(age_pages,
                            &(passage){size, max_size(PASSING_MAX * 16 / size, 64),
                                       size == 16 ? PAST_24_BITS / 4 * 5 : 4 * PAST_16_BITS, where},
                            0));
    // So that over 2^16 segments of a few MiB are mapped and unmapped.
    trial_require(
        trial_apart(age_pages, &(passage){1 << 20, 300, (size_t)7 << 15, MAIN_THREAD}, 0));
    for (size_t size = 16; size <= 4096; size *= 4)
        trial_require(trial_apart(thin_out, &size, 0));
    trial_require(trial_apart(grow_old, NULL, 0));
    trial_require(trial_apart(hold_millions, NULL, 0));
}

static void call_vastly(alloc_call call, uint32_t slot) {
    char text[CALL_TEXT_SIZE];
    alloc_call_spell(text, call);
    trial_doing("%s", text);
    // An allocator may fill the block, and a realloc may copy it.
    if (call.kind != CALL_FREE)
        trial_need_memory(call_bytes(call) + GIB / 4, text);
    book_call(call, slot);
    if (book.refused)
        reason_set(&trial.record->warning,
                   "%s gives NULL, as it may, so blocks of that size were not checked", text);
}

static void replace_vast_block(void *size) {
    book_call((alloc_call){CALL_MALLOC, 0, *(size_t *)size + 65536}, MIXTURE_SLOTS);
    book_call((alloc_call){CALL_FREE}, MIXTURE_SLOTS);
}

// The low 32 bits of each size make a small one.
static void use_vast_blocks(void *opaque) {
    static const call_kind births[] = {CALL_MALLOC, CALL_POSIX_MEMALIGN, CALL_ALIGNED_ALLOC,
                                       CALL_MEMALIGN, CALL_VALLOC};
    size_t size = *(size_t *)opaque;
    rng generator = trial_stream(size);
    life_range range = mixture_quick_range(true);
    uint32_t slot = MIXTURE_SLOTS;
    places_pin(0);
    book_open(MIXTURE_SLOTS + 1, 8 << 10);
    for (size_t i = 0; i < COUNT_OF(births); i++) {
        if (!(trial.record->births >> births[i] & 1))
            continue;
        call_vastly((alloc_call){births[i], 0, i == 0 ? size + 24 : size + (4096U << i), 64U << i},
                    slot);
        mixture_run(&range, &generator, 500);
        if (i != 2)
            call_vastly((alloc_call){CALL_REALLOC, 0, 100000}, slot);
        call_vastly((alloc_call){CALL_FREE}, slot);
    }
    for (size_t small = 100; small < GIB / 64; small *= 100) {
        call_vastly((alloc_call){CALL_MALLOC, 0, small}, slot);
        call_vastly((alloc_call){CALL_REALLOC, 0, size + small - 8}, slot);
        call_vastly((alloc_call){CALL_REALLOC, 0, small}, slot);
        call_vastly((alloc_call){CALL_FREE}, slot);
    }
    mixture_finish();
    trial_doing("malloc(%zu) and free, over and over", size + 65536);
    trial_judge_growth(&(repeated_work){replace_vast_block, &size, 1, size});
}

// Sizes between the model's and those above, on memory that has been used before.
static void reuse_large_block(void *opaque) {
    const size_t size = *(size_t *)opaque;
    book_open(2, 8 << 10);
    for (size_t extra = 0; extra <= size / 2; extra += size / 2) {
        call_vastly((alloc_call){CALL_MALLOC, 0, size + extra}, 0);
        call_vastly((alloc_call){CALL_FREE}, 0);
        call_vastly((alloc_call){CALL_CALLOC, 0, size + extra, 1}, 0);
        call_vastly((alloc_call){CALL_REALLOC, 0, size / 4 + extra}, 1);
        call_vastly((alloc_call){CALL_REALLOC, 0, size + extra + size / 4}, 0);
        call_vastly((alloc_call){CALL_REALLOC, 0, size / 2}, 0);
        call_vastly((alloc_call){CALL_FREE}, 0);
    }
}

// These two may touch every page.
static void clear_and_copy_vast_block(void *unused) {
    (void)unused;
    book_open(1, 8 << 10);
    call_vastly((alloc_call){CALL_MALLOC, 0, 4 * GIB + 65536}, 0);
    call_vastly((alloc_call){CALL_FREE}, 0);
    call_vastly((alloc_call){CALL_CALLOC, 0, 65536, 65537}, 0);
    call_vastly((alloc_call){CALL_REALLOC, 0, 5 * GIB + 100}, 0);
    call_vastly((alloc_call){CALL_FREE}, 0);
}

void model_bytes(void) {
    static const size_t sizes[] = {3 << 20, 250000, 30000};
    enum { SECONDS_TO_FILL = 120 };
    assay_allow_seconds(trial.job, SECONDS_TO_FILL);
    sparse_take_over();
    for (size_t size = GIB / 16; size < 2 * GIB; size *= 2)
        trial_require(trial_apart(reuse_large_block, &size, 0));
    for (size_t size = 2 * GIB; size <= 4 * GIB; size *= 2)
        trial_require(trial_apart(use_vast_blocks, &size, 0));
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        try_vast_life((life){{[ORDER] = i == 0 ? SCATTERED : OLDEST_FIRST}},
                      (uint32_t)((4 * GIB + GIB / 8) / sizes[i]), sizes[i]);
    for (size_t size = 7000; size < 1 << 19; size *= 14)
        trial_require(trial_apart(ebb_and_flow, &size, 0));
    trial_require(trial_apart(clear_and_copy_vast_block, NULL, 0));
}
