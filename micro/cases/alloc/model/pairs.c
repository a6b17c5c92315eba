// Every pair of features. Each life has a fresh process, and is repeated there until memory
// settles.
#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "cases/alloc/model/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

// Most lives have the same sizes every time, since memory takes long to settle under new ones.
static void live_once(void *opaque) {
    cohort *group = opaque;
    if (group->plan.seed % 5 != 0)
        group->generator = rng_stream(group->plan.seed, FEATURES);
    cohort_finish(group);
}

// Enough for a leak of its blocks to take some pages, as far as that is quick.
static size_t rounds_for(const life *plan) {
    enum { BYTES = 256 << 10, CALLS = 2000, CALLS_PER_TURN = 20, CALLS_PER_THREAD = 150 };
    static const feature places[] = {BORN_ON, RESIZED_ON, DIES_ON};
    size_t cost = plan->count * (plan->has[RESIZE] == KEPT ? 2 : 4) +
                  (plan->has[INTERLUDE] == FORK ? CALLS : CALLS_PER_TURN);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        cost += plan->has[places[i]] >= NEW_THREAD ? CALLS_PER_THREAD
                : plan->has[places[i]] >= THREAD_1 ? CALLS_PER_TURN
                                                   : 0;
    return 1 + min_size(BYTES / life_bytes(plan), CALLS / cost);
}

static void live_until_settled(void *opaque) {
    const life *plan = opaque;
    cohort group = cohort_begin(plan, 0);
    places_pin(0);
    book_open(plan->count, 256);
    book.samples = 0;
    trial_judge_growth(&(repeated_work){live_once, &group, rounds_for(plan), life_bytes(plan),
                                        .kept_bytes = &group.survivors_bytes});
}

// Makes each feature plain in turn, if the life still fails without it. The verdict that is left in
// the record is that of the plainest life.
static int simplify(life plan, int ending) {
    static const uint64_t PATIENCE_NS = 2000000000;
    uint64_t start = clock_wall_ns();
    for (unsigned each = FEATURES; each-- > 0 && clock_wall_ns() - start < PATIENCE_NS;) {
        life plainer = plan;
        plainer.has[each] = 0;
        plainer.has[ALIGNMENT] = each == BIRTH ? UNALIGNED : plainer.has[ALIGNMENT];
        if (plan.has[each] == 0 || !life_is_legal(&plainer))
            continue;
        life_settle(&plainer);
        trial_record verdict = *trial.record;
        trial.record->outcome = STATUS_OK;
        int again = trial_apart(live_until_settled, &plainer, 0);
        if (again != 0 && trial.record->outcome == verdict.outcome) {
            plan = plainer;
            ending = again;
        } else {
            *trial.record = verdict;
        }
    }
    life_describe(trial.activity, &plan);
    return ending;
}

static void live_every_pair(const life_range *range) {
    static life lives[COVER_MAX];
    rng generator = trial_stream(0);
    clocks_take_over();
    for (size_t i = 0, count = life_cover(lives, range, &generator); i < count; i++) {
        int ending = trial_apart(live_until_settled, &lives[i], 0);
        bool skipped = trial.record->outcome != STATUS_OK && trial.record->outcome != STATUS_FAULT;
        trial_require(ending == 0 || skipped ? ending : simplify(lives[i], ending));
    }
}

void model_pairs(void) {
    life_range range = trial_range();
    live_every_pair(&range);
}

static life_range limited_range(void) {
    life_range range = trial_range();
    range.allows[INTERLUDE] = 1 << ADDRESS_LIMIT;
    range.allows[ENDING] &= ~(1U << SOME_SURVIVE);
    range.allows[RESIZE_AGAIN] = 1 << KEPT;
    range.allows[DIES_ON] = range.allows[RESIZED_ON] = range.allows[BORN_ON] =
        1 << SAME_THREAD | 1 << THREAD_1;
    return range;
}

// What an allocator falls back on when the kernel refuses is what other lives have left.
static void starve_used_heap(void *opaque) {
    enum { STEPS = 1200 };
    const unsigned number = *(unsigned *)opaque;
    rng generator = trial_stream(1 + number);
    life_range limited = limited_range(), unlimited = limited;
    if (number % 2 == 0)
        limited.allows[BIRTH] = 1 << CALL_MALLOC | 1 << CALL_CALLOC;
    unlimited.allows[INTERLUDE] = 1 << NO_INTERLUDE;
    unlimited.allows[SIZE] = 1U << (TO_8K + number / 2 % 4);
    places_pin(0);
    book_open(MIXTURE_SLOTS, 256);
    mixture_run(&unlimited, &generator, (size_t)3 * STEPS);
    mixture_in_each_band(limited, &generator, STEPS);
    mixture_finish();
}

void model_limits(void) {
    const life_range range = limited_range();
    live_every_pair(&range);
    for (unsigned number = 0; number < 16; number++)
        trial_require(trial_apart(starve_used_heap, &number, 0));
}
