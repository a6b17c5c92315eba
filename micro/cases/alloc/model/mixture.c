#include "cases/alloc/model/mixture.h"

#include "base/numbers.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"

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

static void live_vastly(void *opaque) {
    const life *plan = opaque;
    rng generator = rng_stream(plan->seed, 0);
    life_range range = mixture_quick_range(true);
    cohort vast = cohort_begin(plan, MIXTURE_SLOTS);
    trial_need_memory(life_bytes(plan) + life_bytes(plan) / 8 + (256 << 20), vast.story);
    places_pin(0);
    book_open(MIXTURE_SLOTS + plan->count, 16);
    book.samples = 0;
    for (bool more = true; more;) {
        more = cohort_advance(&vast);
        mixture_run(&range, &generator, 2000);
    }
    mixture_finish();
}

void mixture_around(life plan, uint32_t count, size_t size) {
    plan.count = count;
    plan.size = size;
    if (plan.has[BIRTH] >= BY_OPERATOR || trial.record->births >> plan.has[BIRTH] & 1)
        trial_require(trial_apart(live_vastly, &plan, 0));
}
