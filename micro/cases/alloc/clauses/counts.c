// More blocks and calls than a narrow counter holds.
#include "base/clock.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/contract.h"

enum { PAST_16_BITS = (1 << 16) + 1500, PAST_24_BITS = (1 << 24) + 70000 };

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

// A count of uses that has wrapped may pass a block off as new.
static void expect_zeros_if_near_a_wrap(size_t size) {
    enum { NEAR = 4 };
    static size_t uses;
    for (; uses + NEAR - (1 << 8) < 2 * NEAR || uses + NEAR - (1 << 16) < 2 * NEAR; uses++) {
        book_call((alloc_call){CALL_CALLOC, 0, size, 1}, 0);
        book_call((alloc_call){CALL_FREE}, 0);
    }
    uses++;
}

// A block at a new address is made resident, so that it shows if it is lost.
static void replace_block(void *opaque) {
    static const void *latest;
    size_t size = *(size_t *)opaque;
    expect_zeros_if_near_a_wrap(size);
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
    enum { ROUNDS_A_LOOK = 64, BUDGET_NS = 40000000 };
    size_t rounds = 0, bytes = *(size_t *)size;
    trial_doing("malloc(%zu) and free, over and over", bytes);
    book_open(1, 64);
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
        mixture_around(crowds[i].plan, PAST_16_BITS * (i < 2 ? 2 : 1), crowds[i].size);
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
