#include "cases/alloc/clauses/pairs.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/cohort.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

// Most lives have the same sizes every time, since memory takes long to settle under new ones.
static void live_once(void *opaque) {
    cohort *group = opaque;
    if (group->plan.seed % 5 != 0 || group->plan.has[SIZE] == TO_40M)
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

void live_every_pair(const life_range *range) {
    static life lives[COVER_MAX];
    rng generator = trial_stream(0);
    clocks_take_over();
    for (size_t i = 0, count = life_cover(lives, range, &generator); i < count; i++) {
        int ending = trial_apart(live_until_settled, &lives[i], 0);
        bool skipped = trial.record->outcome != STATUS_OK && trial.record->outcome != STATUS_FAULT;
        trial_require(ending == 0 || skipped ? ending : simplify(lives[i], ending));
    }
}

// Each turn is twice as long as the last, like the windows in which growth is judged.
static void live_with_roles_swapping(void *opaque) {
    static size_t lived;
    cohort *group = opaque;
    const bool is_swapped = bit_length(lived++) % 2;
    group->plan.has[BORN_ON] = is_swapped ? THREAD_1 : MAIN_THREAD;
    group->plan.has[DIES_ON] = is_swapped ? MAIN_THREAD : THREAD_1;
    cohort_finish(group);
}

// What a thread has earned as a producer, such as a larger cache, may let it hoard as a consumer.
static void swap_roles(void *size) {
    enum { COUNT = 256, ROUNDS = 16 };
    const life plan = {{[DIES_ON] = THREAD_1}, .size = *(size_t *)size, .count = COUNT};
    cohort group = cohort_begin(&plan, 0);
    snprintf(group.story, sizeof group.story,
             "%d x malloc(%zu), freed by another thread, as the two swap roles", COUNT, plan.size);
    places_pin(0);
    book_open(COUNT, 8);
    trial_judge_growth(
        &(repeated_work){live_with_roles_swapping, &group, ROUNDS, life_bytes(&plan)});
}

void model_pairs(void) {
    life_range range = trial_range();
    live_every_pair(&range);
    for (size_t size = 48; size < 1 << 17; size *= 4)
        trial_require(trial_apart(swap_roles, &size, 0));
}
