// Many threads, at once and one after another.
#include "base/numbers.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/race.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"
#include "ref/alloc/contract.h"

// Two threads that were given the same state must meet inside a call, so the pauses are long.
static race_scene small_blocks_scene(rng *generator, unsigned threads, unsigned turns) {
    enum { TURNS_AN_INTERRUPTION = 8, DURATION_MS = 1000 };
    life_range range = trial_range();
    range.allows[BIRTH] = 1 << CALL_MALLOC;
    range.allows[SIZE] = 1 << TO_128;
    range.allows[SPREAD] = range.allows[RESIZE] = range.allows[DEATH] = 1;
    life kind = life_draw(&range, generator);
    return (race_scene){
        rng_next(generator),
        {kind, kind},
        threads,
        .burst = 8,
        .shelf = 16,
        .shared = SWAPPED,
        .delays = {40 * threads, 20, 256, turns / TURNS_AN_INTERRUPTION, DURATION_MS},
        .turns = turns};
}

// A count of threads may wrap at a power of four.
static bool is_near_a_power(uint32_t number) {
    enum { NEAR = 3 };
    unsigned bits = bit_length(number + NEAR);
    return number > 64 && bits != bit_length(number - NEAR - 1) && bits % 2 == 1;
}

// Such a thread might be mistaken for the main thread, so it races with that.
static bool race_if_near_a_power(uint32_t number, rng *generator) {
    if (!is_near_a_power(number))
        return false;
    race_scene scene = small_blocks_scene(generator, 2, 2500);
    // Enough blocks change hands to fill whole pages.
    scene.shelf = SHELF_MAX;
    race_run(&scene);
    places_pin(0);
    return true;
}

enum { KEEPSAKES = 4, CROWD_SLOTS = MIXTURE_SLOTS + KEEPSAKES * CROWD_MAX };

// What a thread of the crowd holds for as long as it lives.
static void take_keepsakes(void *number) {
    const uint32_t first = MIXTURE_SLOTS + KEEPSAKES * *(uint32_t *)number;
    for (uint32_t slot = first; slot < first + KEEPSAKES; slot++) {
        const uint64_t luck = rng_mix(trial.record->seed + slot);
        const size_t least = (size_t)8 << luck % 14, size = least + luck / 16 % least;
        trial_doing("malloc(%zu) on the last of %u threads that stay alive", size,
                    *(uint32_t *)number);
        book_call((alloc_call){CALL_MALLOC, 0, size}, slot);
    }
}

static void live_in_every_band(rng *generator) {
    enum { STEPS = 1500 };
    life_range range = trial_range();
    range.allows[INTERLUDE] &= ~(1U << FORK);
    mixture_in_each_band(range, generator, STEPS);
}

// An allocator may divide a budget by the number of threads. And where an exited thread's number is
// reused, only threads that stay alive make the numbers large.
static void gather_crowd(void *unused) {
    (void)unused;
    rng generator = trial_stream(2);
    clocks_take_over();
    places_pin(0);
    book_open(CROWD_SLOTS, 64);
    for (uint32_t number = 1; number <= CROWD_MAX - 2; number++) {
        race_if_near_a_power(number, &generator);
        places_add_to_crowd(take_keepsakes, &number);
        if (number == CROWD_MAX - 2 || number == 70 || number == 270)
            live_in_every_band(&generator);
    }
    const life_range whole = trial_range();
    mixture_roam(&whole, &generator, 16, 1000);
    trial_doing("the exit of %d threads at once", CROWD_MAX - 2);
    places_dismiss_crowd();
    live_in_every_band(&generator);
    trial_doing("the frees of blocks whose %d threads have exited", CROWD_MAX - 2);
    for (uint32_t slot = MIXTURE_SLOTS; slot < CROWD_SLOTS; slot++)
        book_call((alloc_call){CALL_FREE}, slot);
    live_in_every_band(&generator);
    mixture_finish();
}

// Whatever its life, the thread makes a plain call, so that an allocator counts every thread.
static void live_on_new_thread(void *opaque) {
    cohort *group = opaque;
    trial.table->free(trial.table->malloc(24));
    cohort_advance(group);
    if (group->plan.has[DIES_ON] == SAME_THREAD)
        cohort_finish(group);
}

// A thread that is so far after thread 2 might be mistaken for that. They take turns, at lives of
// every size.
static bool share_if_near_a_power(uint32_t number, rng *generator) {
    enum { STEPS = 100 };
    if (!is_near_a_power(number))
        return false;
    life_range range = mixture_quick_range(true);
    range.allows[BORN_ON] = range.allows[RESIZED_ON] = range.allows[DIES_ON] =
        1 << THREAD_1 | 1 << THREAD_2;
    range.allows[RESIZED_ON] |= 1 << SAME_THREAD;
    range.allows[INTERLUDE] |= trial.trim ? 1 << TRIM : 0;
    mixture_in_each_band(range, generator, STEPS);
    mixture_finish();
    places_dismiss_thread_1();
    return true;
}

// One thread after another, while the main thread and its blocks stay.
static void outlive_threads(void *unused) {
    enum { THREADS = (1 << 16) + 32, KINDS = 8, SETTLING = 2048, LASTING = 16 };
    (void)unused;
    rng generator = trial_stream(0);
    life_range range = trial_range();
    range.allows[SIZE] = 1 << TO_16 | 1 << TO_128 | 1 << TO_1K;
    range.allows[ALIGNMENT] &= (1U << AT_4K) - 1;
    range.allows[BORN_ON] = 1 << NEW_THREAD;
    range.allows[DIES_ON] = 1 << SAME_THREAD | 1 << MAIN_THREAD;
    range.allows[NUMBER] = range.allows[RESIZED_ON] = range.allows[INTERLUDE] = 1;
    range.allows[ENDING] = 1 << ALL_DIE;
    cohort groups[KINDS];
    for (uint32_t i = 0; i < KINDS; i++) {
        life plan = life_draw(&range, &generator);
        groups[i] = cohort_begin(&plan, MIXTURE_SLOTS + i);
        groups[i].plan.has[BORN_ON] = SAME_THREAD; // since live_on_new_thread starts the thread
    }
    book_open(MIXTURE_SLOTS + KINDS + 1, 64);
    book_call((alloc_call){CALL_MALLOC, 0, 100}, MIXTURE_SLOTS + KINDS);
    size_t settled = 0;
    for (uint32_t number = 1; number <= THREADS; number++) {
        if (race_if_near_a_power(number, &generator) ||
            (number > LASTING && share_if_near_a_power(number - LASTING, &generator)))
            continue;
        cohort *group = &groups[number % KINDS];
        if (group->step != 0)
            cohort_finish(group);
        place_run(number == LASTING ? THREAD_2 : NEW_THREAD, live_on_new_thread, group, 0);
        settled = number == SETTLING ? process_bytes(true) : settled;
        if (number % 256 == 128 && number > SETTLING &&
            process_bytes(true) > settled + GROWTH_ALLOWED)
            trial_fail("resident memory grew by %d MiB as %u threads came and went",
                       GROWTH_ALLOWED >> 20, number);
    }
    book_check_all();
}

static void use_some_blocks(void *unused) {
    enum { BLOCKS = 16 };
    (void)unused;
    for (uint32_t i = 0; i < 2 * BLOCKS; i++)
        book_call((alloc_call){i < BLOCKS ? CALL_MALLOC : CALL_FREE, 0, 200 + 16 * i}, i % BLOCKS);
}

static void start_late_thread(void *unused) {
    place_run(LAST_MOMENT, use_some_blocks, unused, 0);
}

static void outlive_late_threads(void *unused) {
    places_pin(0);
    book_open(16, 64);
    trial_judge_growth(&(repeated_work){start_late_thread, unused, 100, 8 << 10});
}

void model_threads(void) {
    static const unsigned crowds[][2] = {{70, 1000}, {300, 250}, {CROWD_MAX, 64}};
    rng generator = trial_stream(1);
    delays_install();
    trial_require(trial_apart(outlive_threads, NULL, 0));
    // Such a thread ends before the allocator's own destructor can run, so most fail here.
    if (!trial_survives(outlive_late_threads, NULL))
        trial_warn("threads whose first call is in the last round of their destructors lose memory "
                   "without bound, or crash");
    trial_need_memory((size_t)CROWD_MAX << 20, "a crowd of threads");
    trial_require(trial_apart(gather_crowd, NULL, 0));
    for (size_t i = 0; i < COUNT_OF(crowds); i++) {
        race_scene scene = small_blocks_scene(&generator, crowds[i][0], crowds[i][1]);
        scene.heirs = scene.threads / 8;
        race_apart(scene);
    }
}
