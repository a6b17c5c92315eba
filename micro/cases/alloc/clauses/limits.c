// What an allocator does when the kernel refuses it memory.
#include "base/numbers.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/clauses/pairs.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"

static life_range limited_range(void) {
    life_range range = trial_range();
    range.allows[INTERLUDE] = 1 << ADDRESS_LIMIT;
    range.allows[ENDING] &= ~(1U << SOME_SURVIVE);
    range.allows[RESIZE_AGAIN] = 1 << KEPT;
    range.allows[DIES_ON] = range.allows[RESIZED_ON] = range.allows[BORN_ON] =
        1 << SAME_THREAD | 1 << THREAD_1;
    return range;
}

static void starve_mixture(void *opaque) {
    enum { STEPS = 1200 };
    const unsigned number = *(unsigned *)opaque;
    rng generator = trial_stream(1 + number);
    life_range limited = limited_range(), unlimited = limited;
    unlimited.allows[INTERLUDE] = 1 << NO_INTERLUDE;
    unlimited.allows[SIZE] = 1U << (TO_8K + number % 4);
    places_pin(0);
    book_open(MIXTURE_SLOTS, 256);
    mixture_run(&unlimited, &generator, (size_t)3 * STEPS);
    mixture_in_each_band(limited, &generator, STEPS);
    mixture_finish();
}

enum { FAMINE_SLOTS = 4096 };

typedef struct {
    size_t freed_size, wanted_size;
    bool limits_data;
} famine;

// Until they come to `bytes` or one is refused. Gives their number.
static uint32_t fill_slots(alloc_call call, size_t bytes) {
    const size_t wanted = min_size(FAMINE_SLOTS, 2 + bytes / call.size);
    uint32_t count = 0;
    while (count < wanted && trial.record->births >> call.kind & 1) {
        book_call(call, count);
        if (book.refused)
            break;
        count++;
    }
    return count;
}

static void empty_slots(uint32_t count) {
    for (uint32_t slot = 0; slot < count; slot++)
        book_call((alloc_call){CALL_FREE}, slot);
}

// With no new memory to be had, an allocator falls back on what blocks of another size have left.
static void live_on_leftovers(void *opaque) {
    enum { FREED_BYTES = 3 << 20, WANTED_BYTES = 2 << 20 };
    const famine *scene = opaque;
    const size_t size = scene->wanted_size;
    const alloc_call births[] = {
        {CALL_CALLOC, 0, size, 1},
        {CALL_POSIX_MEMALIGN, 0, size, (size_t)2 << bit_length(size) % 20}};
    trial_doing("requests for %zu bytes under ulimit -%c, after blocks of %zu were freed", size,
                scene->limits_data ? 'd' : 'v', scene->freed_size);
    book_open(FAMINE_SLOTS, 256);
    empty_slots(fill_slots((alloc_call){CALL_MALLOC, 0, scene->freed_size}, FREED_BYTES));
    book_limit(scene->limits_data, 0);
    for (size_t i = 0; i < COUNT_OF(births); i++) {
        const uint32_t count = fill_slots(births[i], WANTED_BYTES);
        for (uint32_t slot = 0; slot < count; slot += 1 + count / 8)
            book_call((alloc_call){CALL_REALLOC, 0, slot % 2 ? size / 8 : 3 * size}, slot);
        empty_slots(count);
    }
    book_lift_limit();
    empty_slots(fill_slots(births[0], 0));
}

static void ask_in_vain(void *unused) {
    static const size_t VAST = (size_t)3 << 30;
    static const alloc_call calls[] = {{CALL_MALLOC, 0, VAST},
                                       {CALL_POSIX_MEMALIGN, 0, VAST, 1 << 16},
                                       {CALL_REALLOC, 1, VAST},
                                       {CALL_REALLOC, 2, VAST}};
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (trial.record->births >> calls[i].kind & 1) {
            book_call(calls[i], calls[i].slot);
            book_call((alloc_call){CALL_FREE}, 0);
        }
}

// The limit leaves room for a leak to show.
static void refuse_repeatedly(void *unused) {
    enum { ROUNDS = 500, LARGE = 4 << 20 };
    trial_doing("requests for 3 GiB under ulimit -v, over and over");
    book_open(3, 8);
    book_call((alloc_call){CALL_MALLOC, 0, 100}, 1);
    book_call((alloc_call){CALL_MALLOC, 0, LARGE}, 2);
    book_limit(false, (size_t)1 << 30);
    trial_judge_growth(&(repeated_work){ask_in_vain, unused, ROUNDS, LARGE});
}

// C allows a NULL at any time, so this only gets a warning.
static void reuse_large_blocks(void *wanted_size) {
    enum { SPARE = 64 << 20, LARGE = 4 << 20 };
    const alloc_call wanted = {CALL_MALLOC, 0, *(size_t *)wanted_size};
    book_open(FAMINE_SLOTS, 8);
    book.samples = 0;
    book_limit(false, SPARE);
    const uint32_t held = fill_slots((alloc_call){CALL_MALLOC, 0, LARGE}, (size_t)2 * SPARE);
    empty_slots(held);
    const size_t freed = min_size((size_t)held * LARGE, SPARE),
                 given = fill_slots(wanted, freed / 4) * wanted.size;
    if (book.refused && given < freed / 4 && freed > SPARE / 2)
        trial_warn("under ulimit -v, malloc(%zu) gives NULL with %zu MiB live, though %zu MiB have "
                   "just been freed",
                   wanted.size, given >> 20, freed >> 20);
}

void model_limits(void) {
    enum { SMALLEST = 600, LARGEST = 12 << 20 };
    const life_range range = limited_range();
    rng generator = trial_stream(0);
    live_every_pair(&range);
    for (unsigned number = 0; number < 8; number++)
        trial_require(trial_apart(starve_mixture, &number, 0));
    for (size_t freed = SMALLEST; freed < LARGEST; freed *= 5)
        for (size_t wanted = SMALLEST / 8; wanted < LARGEST; wanted *= 3)
            trial_require(trial_apart(live_on_leftovers,
                                      &(famine){freed, wanted, rng_below(&generator, 3) == 0}, 0));
    trial_require(trial_apart(refuse_repeatedly, NULL, 0));
    for (size_t size = 5000; size < 32 << 20; size *= 64)
        trial_require(trial_apart(reuse_large_blocks, &size, 0));
}
