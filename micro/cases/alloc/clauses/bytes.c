// Blocks, heaps and ranges of addresses whose sizes do not fit in 32 bits.
#include "base/numbers.h"
#include "base/pages.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"
#include "ref/alloc/contract.h"
#include "ref/alloc/sparse.h"

static const size_t GIB = (size_t)1 << 30, PAST_32_BITS = (size_t)33 << 27;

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

static void call_vastly(alloc_call call, uint32_t slot) {
    char text[CALL_TEXT_SIZE];
    alloc_call_spell(text, call);
    trial_doing("%s", text);
    // An allocator may fill the block, and a realloc may copy it.
    if (call.kind != CALL_FREE)
        trial_need_memory(call_bytes(call) + GIB / 4, text);
    book_call(call, slot);
    if (book.refused)
        trial_warn("%s gives NULL, as it may, so blocks of that size were not checked", text);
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

// An allocator that writes to its blocks gets fewer of them.
enum { TOUCHED_MAX = 640 << 20 };

typedef struct {
    uint32_t count;
    size_t size;
} spread;

// Blocks that are mostly untouched, so that they can fill far more addresses than there is memory.
// A limit of the design, or the kernel's on mappings, may end that early.
static void spread_out(void *opaque) {
    const spread *all = opaque;
    const size_t before = process_bytes(true), look_every = 1 + (16 << 20) / all->size;
    const alloc_call birth = {CALL_MALLOC, 0, all->size}, death = {CALL_FREE};
    trial_doing("%u x malloc(%zu), all live at once", all->count, all->size);
    trial_need_memory(TOUCHED_MAX + 2 * all->size, "blocks that are spread far apart");
    book_open(all->count, 0);
    book.samples = 0;
    uint32_t count = 0;
    while (count < all->count && !book.refused &&
           (count % look_every != 0 || process_bytes(true) < before + TOUCHED_MAX)) {
        book.may_fail = count * all->size > PAST_32_BITS;
        book_call(birth, count++);
    }
    for (uint32_t slot = 0; slot < count; slot += 61) {
        void *old = book.blocks[slot].start;
        if (old && trial.table->usable_size && trial.table->usable_size(old) - all->size > GIB)
            trial_fail("the usable size of the live block at %p went wrong", old);
        book_call(death, slot);
    }
    // Only the newest are written to, and the others need only stay apart from them.
    for (int round = 0; round < 2; round++) {
        for (uint32_t slot = count - count / 16; slot < count; slot++)
            book_call(death, slot);
        book.dense_bytes = 8;
        for (uint32_t slot = count - count / 16; slot < count; slot++)
            book_call(birth, slot);
    }
}

// Small blocks among untouched large ones, so that the addresses of some differ only in high bits.
static void churn_far_apart(void *unused) {
    enum { GAPS = 8400, GAP_BYTES = 1 << 20, EACH = 8, SMALL = GAPS * EACH, ROUNDS = 4 };
    (void)unused;
    rng generator = trial_stream(0);
    const size_t before = process_bytes(true);
    trial_doing("the random replacement of small blocks among %d x malloc(%d)", GAPS, GAP_BYTES);
    trial_need_memory(TOUCHED_MAX, "blocks that are spread far apart");
    book_open(SMALL + GAPS, 0);
    book.samples = 0;
    book.may_fail = true;
    uint32_t count = 0;
    for (; count < SMALL && (count % 256 || process_bytes(true) < before + TOUCHED_MAX / 2);
         count++) {
        book.dense_bytes = 0;
        if (count % EACH == 0)
            book_call(
                (alloc_call){CALL_MALLOC, 0, GAP_BYTES - count / EACH % 4 / 3 * GAP_BYTES / 8},
                SMALL + count / EACH);
        book.dense_bytes = 8;
        book_call((alloc_call){CALL_MALLOC, 0, 1000}, count);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t turn = 0; turn < 4 * count; turn++) // which leaves one in 55
            book_call((alloc_call){CALL_FREE}, rng_below(&generator, count));
        for (uint32_t slot = 0; slot < count; slot++)
            if (!book.blocks[slot].start)
                book_call((alloc_call){CALL_MALLOC, 0, 1000}, slot);
    }
}

void model_bytes(void) {
    // The first fills over 2^16 slabs of 128 KiB.
    static spread spreads[] = {
        {290000, 32000}, {(1 << 16) + 100, 300000}, {4200, 20 << 20}, {1100, 300 << 20}};
    static const size_t sizes[] = {3 << 20, 250000};
    enum { SECONDS_TO_FILL = 120 };
    assay_allow_seconds(trial.job, SECONDS_TO_FILL);
    sparse_take_over();
    for (size_t size = GIB / 16; size < 2 * GIB; size *= 2)
        trial_require(trial_apart(reuse_large_block, &size, 0));
    for (size_t size = 2 * GIB; size <= 4 * GIB; size *= 2)
        trial_require(trial_apart(use_vast_blocks, &size, 0));
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        mixture_around((life){{[ORDER] = i == 0 ? SCATTERED : OLDEST_FIRST}},
                       (uint32_t)(PAST_32_BITS / sizes[i]), sizes[i]);
    for (size_t i = 0; i < COUNT_OF(spreads); i++)
        trial_require(trial_apart(spread_out, &spreads[i], 0));
    trial_require(trial_apart(churn_far_apart, NULL, 0));
    for (size_t size = 7000; size < 1 << 19; size *= 14)
        trial_require(trial_apart(ebb_and_flow, &size, 0));
    trial_require(trial_apart(clear_and_copy_vast_block, NULL, 0));
}
