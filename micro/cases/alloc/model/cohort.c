#include "cases/alloc/model/cohort.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

enum { BEAR, SPLIT, FIRST_RESIZE, SECOND_RESIZE, THIN, REFILL, KILL, FOLLOW, STEPS };

cohort cohort_begin(const life *plan, uint32_t first_slot) {
    cohort group = {*plan, first_slot, .generator = rng_stream(plan->seed, FEATURES)};
    life_describe(group.story, plan);
    return group;
}

static uint32_t slot_in_order(const cohort *group, uint32_t turn) {
    // A prime above any count, so that its multiples reach every slot.
    static const uint64_t STRIDE = 2654435761;
    uint32_t count = group->plan.count, order = group->plan.has[ORDER];
    return group->first_slot + (order == OLDEST_FIRST   ? turn
                                : order == NEWEST_FIRST ? count - 1 - turn
                                                        : (uint32_t)(turn * STRIDE % count));
}

static void fill_empty_slots(cohort *group) {
    for (uint32_t slot = group->first_slot; slot < group->first_slot + group->plan.count; slot++)
        if (!book.blocks[slot].start)
            book_call(life_birth(&group->plan, life_block_size(&group->plan, &group->generator)),
                      slot);
}

static void resize_all(cohort *group, feature which) {
    for (uint32_t turn = 0; turn < group->plan.count; turn++) {
        uint32_t slot = slot_in_order(group, turn);
        if (book.blocks[slot].start)
            book_call(life_resize(&group->plan, which, book.blocks[slot].size), slot);
    }
}

static void kill_first(cohort *group, uint32_t count) {
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t slot = slot_in_order(group, turn);
        const ledger_block *block = &book.blocks[slot];
        if (block->start && group->plan.has[ENDING] == SOME_SURVIVE && slot % SURVIVAL == 1) {
            group->survivors_bytes += life_largest_block(&group->plan) + 32;
            ledger_abandon(&book, slot);
        }
        if (block->start)
            book_call(life_death(&group->plan, block->size), slot);
        if (block->start) // realloc(p, 0) may give a block
            book_call((alloc_call){CALL_FREE}, slot);
    }
}

// The likeliest requests to be given what was just freed.
static void follow_with_calloc(cohort *group) {
    life follower = group->plan;
    follower.has[BIRTH] = CALL_CALLOC;
    follower.has[DEATH] = FREED;
    size_t last = call_bytes(life_resize(&follower, RESIZE, follower.size));
    if (follower.has[RESIZE] != GROWN_IN_VAIN && rng_below(&group->generator, 2))
        follower.size = last;
    cohort next = {follower, group->first_slot, .generator = group->generator};
    fill_empty_slots(&next);
    kill_first(&next, follower.count);
}

// The program's own memory, which lands in the gaps that the allocator leaves.
static void map_beside(cohort *group) {
    enum { MAPPINGS = 8, BREAKS = 4, BYTES_MAX = 1 << 20 };
    static struct {
        uintptr_t *start;
        size_t words;
    } own[MAPPINGS + BREAKS];
    static size_t turn;
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (own[i].start && (own[i].start[0] != ~i || own[i].start[own[i].words - 1] != ~i))
            trial_fail("the program's own memory at %p, from %s, was overwritten",
                       (void *)own[i].start, i < MAPPINGS ? "mmap" : "sbrk");
    bool by_break = turn % 2 == 1 && turn / 2 < BREAKS;
    size_t i = by_break ? MAPPINGS + turn / 2 : turn % MAPPINGS;
    size_t bytes = by_break || turn % 3 == 0
                       ? page_size()
                       : align_up(min_size(group->plan.size + 1, BYTES_MAX), page_size());
    turn++;
    pages_unmap(own[i].start, own[i].words * sizeof(uintptr_t));
    void *start = by_break ? sbrk((intptr_t)bytes) : pages_map(bytes, 0);
    own[i].start = (intptr_t)start == -1 ? NULL : start;
    own[i].words = bytes / sizeof(uintptr_t);
    if (own[i].start)
        own[i].start[0] = own[i].start[own[i].words - 1] = ~i;
}

// The kernel refuses to empty a locked page, and so it keeps what was written to it. Nor does it
// remap a block that is locked in part.
static void lock_some_pages(const cohort *group) {
    enum { LOCKED_MAX = 4 };
    for (uint32_t turn = 0; turn < group->plan.count; turn += 1 + group->plan.count / LOCKED_MAX) {
        const ledger_block *block = &book.blocks[group->first_slot + turn];
        for (size_t halves = 0; halves <= 2 && block->start && block->size > 0; halves++)
            mlock(block->start + (block->size - 1) * halves / 2, 1);
    }
}

static void invite_purge(cohort *group) {
    if (trial.trim && rng_below(&group->generator, 2))
        trial.trim(0);
    clocks_leap(rng_next(&group->generator));
    trial.table->free(trial.table->malloc(min_size(group->plan.size, 1 << 20)));
}

// The child ends the life and lives it again, which forks once more.
static void go_on_in_child(void *opaque) {
    static unsigned generation;
    cohort *group = opaque;
    if (++generation == 2 || group->plan.seed % 4 != 0)
        group->plan.has[INTERLUDE] = NO_INTERLUDE;
    book_check_all();
    cohort_finish(group);
    cohort_finish(group);
    book_check_all();
}

static void take_step(cohort *group) {
    unsigned step = group->step++, interlude = group->plan.has[INTERLUDE];
    // The first birth has room, or there might be no block to resize.
    bool limited = interlude == ADDRESS_LIMIT && step != SPLIT && step < KILL &&
                   (step != BEAR || group->plan.has[RESIZE] == KEPT);
    if (limited)
        book_limit(life_limits_data(&group->plan),
                   life_bytes(&group->plan) / 4 * rng_below(&group->generator, 4));
    if (interlude == LOCKED_PAGES && (step == FIRST_RESIZE || step == KILL))
        lock_some_pages(group);
    if (step == BEAR || step == REFILL)
        fill_empty_slots(group);
    else if (step == FIRST_RESIZE || step == SECOND_RESIZE)
        resize_all(group, step == FIRST_RESIZE ? RESIZE : RESIZE_AGAIN);
    else if (step == THIN || step == KILL)
        kill_first(group, step == THIN ? (group->plan.count + 1) / 2 : group->plan.count);
    else if (step == FOLLOW)
        follow_with_calloc(group);
    else
        trial_require(trial_apart(go_on_in_child, group, 0));
    if (limited)
        book_lift_limit();
    if (interlude == TRIM)
        trial.trim(0);
    if (interlude == CLOCK_LEAP)
        clocks_leap(rng_next(&group->generator));
    if (interlude == OWN_MAPPINGS)
        map_beside(group);
    if (interlude == LOCKED_PAGES && step == KILL)
        invite_purge(group);
    if (interlude == LOCKED_PAGES && step == FOLLOW)
        munlockall();
}

// Passes over the steps that this life lacks, and gives the place of the next.
static place next_place(cohort *group) {
    const uint8_t *has = group->plan.has;
    const struct {
        bool happens;
        place where;
    } steps[STEPS] = {
        [BEAR] = {true, has[BORN_ON]},
        [SPLIT] = {has[INTERLUDE] == FORK, SAME_THREAD},
        [FIRST_RESIZE] = {has[RESIZE] != KEPT, has[RESIZED_ON]},
        [SECOND_RESIZE] = {has[RESIZE_AGAIN] != KEPT, SAME_THREAD},
        [THIN] = {has[ENDING] == HALF_REPLACED, has[DIES_ON]},
        [REFILL] = {has[ENDING] == HALF_REPLACED, has[BORN_ON]},
        [KILL] = {true, has[DIES_ON]},
        [FOLLOW] = {has[ENDING] == CALLOC_FOLLOWS || has[INTERLUDE] == LOCKED_PAGES, SAME_THREAD}};
    while (group->step < STEPS && !steps[group->step].happens)
        group->step++;
    return group->step < STEPS ? steps[group->step].where : PLACES;
}

static void take_steps(void *group) {
    do
        take_step(group);
    while (next_place(group) == SAME_THREAD);
}

bool cohort_advance(cohort *group) {
    place where = next_place(group);
    if (where != PLACES) {
        memcpy(trial.activity, group->story, sizeof group->story);
        if (where <= MAIN_THREAD)
            take_step(group);
        else
            place_run(where, take_steps, group, (group->plan.seed >> 16) + group->lives_lived);
    }
    bool over = next_place(group) == PLACES;
    group->step = over ? 0 : group->step;
    group->lives_lived += over;
    return !over;
}

void cohort_finish(cohort *group) {
    while (cohort_advance(group)) {
    }
}
