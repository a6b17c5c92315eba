// The clauses in which a few threads race, with and without forks.
#include "base/numbers.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/race.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

// Each has a fresh process, since some races come only at the first use of something.
static void run_scenes(unsigned count, bool forks) {
    life_range range = trial_range();
    uint32_t births = range.allows[BIRTH];
    rng generator = trial_stream(forks);
    clocks_take_over();
    delays_install();
    for (unsigned i = 0; i < count; i++) {
        // Each range of sizes may have a lock of its own, which a fork handler may forget.
        range.allows[SIZE] = forks ? 1U << i % NO_BYTES : (1U << TO_40M) - 1;
        range.allows[BIRTH] = forks && i % NO_BYTES >= TO_4M ? 1U << CALL_MALLOC : births;
        race_scene scene = race_draw(&range, &generator);
        scene.forks = forks;
        scene.forks_twice = forks && i % 3 == 2;
        scene.brief = forks && i / NO_BYTES % 2 ? 2 : scene.brief;
        // The giving back of memory may have a lock of its own too.
        if (forks && i / NO_BYTES % 3 == 1) {
            scene.trim_odds = trial.trim ? 2 : 0;
            scene.leap_odds = 2;
            scene.delays.odds = 4;
        }
        // Large blocks would take seconds to settle, and other clauses judge their growth.
        scene.follows_growth =
            i % 6 == 0 && scene.kinds[0].has[SIZE] < TO_4M && scene.kinds[1].has[SIZE] < TO_4M;
        race_apart(scene);
    }
}

// A block that is resized where it lies changes records that its first thread is using.
static void resize_each_others_blocks(void) {
    enum { ROUNDS = 5 };
    rng generator = trial_stream(2);
    life_range range = trial_range();
    range.allows[BIRTH] = 1 << CALL_MALLOC;
    range.allows[RESIZE] = range.allows[DEATH] = 1;
    for (unsigned i = 0; i < ROUNDS * TO_4M; i++) {
        range.allows[SIZE] = 1U << i % TO_4M;
        race_scene scene = race_draw(&range, &generator);
        scene.shared = SWAPPED;
        scene.resizes = 4U << i / TO_4M % 3;
        scene.burst = scene.shelf = 3;
        scene.delays = (delay_settings){50, 20};
        race_apart(scene);
    }
}

typedef struct {
    unsigned threads;
    size_t held_bytes, least_size;
    bool frees_in_order, invites_release;
} tide;

// Memory goes back to the kernel only when there is much of it, time has passed or the program
// asks. Another thread may then be given the same addresses.
static void run_tides(tide wanted) {
    rng generator = trial_stream(wanted.threads);
    trial_need_memory(wanted.threads * wanted.held_bytes, "threads that hold much memory");
    for (size_t size = wanted.least_size; size < 2 << 20; size *= 4) {
        life kind = {.size = size, .count = 1};
        race_scene scene = {rng_next(&generator),
                            {kind, {.size = size / 4 * 3, .count = 1}},
                            wanted.threads,
                            .kind_by_thread = true,
                            .burst = (unsigned)min_size(BURST_MAX, wanted.held_bytes / size),
                            .shelf = 1,
                            .trim_odds = wanted.invites_release && trial.trim ? 1 : 0,
                            .leap_odds = wanted.invites_release ? 2 : 0,
                            .delays = {100, .odds = wanted.invites_release ? 2 : 8,
                                       .duration_ms = 300, .spares_locks = true,
                                       .awaits_reuse = true},
                            .frees_in_order = wanted.frees_in_order,
                            .turns = 4 * wanted.threads};
        race_apart(scene);
    }
}

void model_races(void) {
    run_scenes(200, false);
    resize_each_others_blocks();
    run_tides((tide){3, 200 << 20, 25000});
    run_tides((tide){6, 40 << 20, 55000, .frees_in_order = true});
    run_tides((tide){4, 12 << 20, 25000, .invites_release = true});
}

void model_forks(void) {
    run_scenes(64, true);
}
