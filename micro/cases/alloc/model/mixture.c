#include "cases/alloc/model/mixture.h"

#include <poll.h>

#include "base/numbers.h"
#include "cases/alloc/model/clauses.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

static cohort cohorts[MIXTURE_COHORTS];

// In steps on one small block.
static size_t cost_of(const life *plan) {
    enum { CALLS_A_STEP = 8, BYTES_A_STEP = 16 << 10, THREAD_STEPS = 10, FORK_STEPS = 1000 };
    const uint8_t *has = plan->has;
    bool starts_threads =
        has[BORN_ON] >= NEW_THREAD || has[RESIZED_ON] >= NEW_THREAD || has[DIES_ON] >= NEW_THREAD;
    return 1 + plan->count / CALLS_A_STEP + life_bytes(plan) / BYTES_A_STEP +
           (starts_threads ? THREAD_STEPS : 0) + (has[INTERLUDE] == FORK ? FORK_STEPS : 0);
}

void mixture_run(const life_range *range, rng *generator, size_t steps) {
    // With few at once, a block's neighbours are often free.
    uint32_t active = MIXTURE_COHORTS >> rng_below(generator, 4);
    uint32_t first = rng_below(generator, MIXTURE_COHORTS);
    for (size_t spent = 0; spent < steps;) {
        uint32_t which = (first + rng_below(generator, active)) % MIXTURE_COHORTS;
        cohort *group = &cohorts[which];
        if (group->step == 0) {
            life plan = life_draw(range, generator);
            *group = cohort_begin(&plan, which * BLOCKS_MAX);
        }
        spent += cost_of(&group->plan);
        cohort_advance(group);
    }
}

life_range mixture_quick_range(bool on_threads) {
    life_range range = trial_range();
    range.allows[INTERLUDE] = 1 << NO_INTERLUDE;
    range.allows[SIZE] &= ~(1U << TO_40M);
    if (!on_threads)
        range.allows[BORN_ON] = range.allows[RESIZED_ON] = range.allows[DIES_ON] = 1 << SAME_THREAD;
    return range;
}

void mixture_in_each_band(life_range range, rng *generator, size_t steps) {
    for (unsigned band = 0; band < TO_40M; band++) {
        range.allows[SIZE] = 1U << band;
        mixture_run(&range, generator, steps);
    }
}

void mixture_finish(void) {
    for (cohort *group = cohorts; group < cohorts + MIXTURE_COHORTS; group++)
        if (group->step != 0)
            cohort_finish(group);
}

void mixture_roam(const life_range *whole, rng *generator, size_t parts, size_t steps) {
    for (size_t i = 0; i < parts; i++) {
        life_range range = life_range_narrowed(whole, generator);
        mixture_run(&range, generator, steps);
    }
}

// Young heaps and old ones, with blocks that are checked in full or only at their ends.
static void live_together(void *opaque) {
    static const size_t dense_bytes[] = {256, 1 << 20, 8 << 10};
    unsigned number = *(unsigned *)opaque;
    rng generator = trial_stream(number);
    life_range whole = trial_range();
    book_open(MIXTURE_SLOTS, dense_bytes[number % COUNT_OF(dense_bytes)]);
    for (unsigned stay = 0; stay < (number % 16 == 15 ? 16 : 1); stay++) {
        places_pin(stay);
        mixture_roam(&whole, &generator, 2, 4000);
    }
    mixture_finish();
}

void model_mixture(void) {
    clocks_take_over();
    trial_need_memory((size_t)1 << 30, "a mixture of lives");
    for (unsigned number = 0; number < 32; number++)
        trial_require(trial_apart(live_together, &number, 0));
}

// In the worker itself, since a fork's child would lack the allocator's own threads. The real
// pauses are for those, and for a clock that cannot be taken over.
void model_idle(void) {
    static const int pauses_ms[] = {0, 2100, 250, 100, 50};
    enum { LEAPS = 24 };
    rng generator = trial_stream(0);
    const life_range whole = mixture_quick_range(true);
    trial_need_memory((size_t)512 << 20, "a mixture of lives");
    clocks_take_over();
    places_pin(0);
    book_open(MIXTURE_SLOTS, 8 << 10);
    for (size_t i = 0; i < COUNT_OF(pauses_ms) + LEAPS; i++) {
        bool real = i < COUNT_OF(pauses_ms);
        trial_doing("a pause, with blocks of every kind live and freed");
        poll(NULL, 0, real ? pauses_ms[i] : 0);
        if (!real)
            clocks_leap(i);
        book_check_all();
        mixture_run(&whole, &generator, real ? 16000 : 2000);
        mixture_roam(&whole, &generator, real ? 4 : 1, 1000);
    }
    mixture_finish();
}
