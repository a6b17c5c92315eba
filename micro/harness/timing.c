#include "harness/timing.h"

#include <math.h>

#include "base/clock.h"
#include "base/rng.h"
#include "harness/interrupt.h"
#include "harness/plan.h"
#include "harness/progress.h"
#include "harness/samples.h"

static const double BATCH_SECONDS = 1e-4, WORKER_SECONDS = 0.025, WARM_UP_SHARE = 0.05;
// Variants within this factor of each other run equal batches, so overheads weigh on them alike.
static const double SIMILAR_SPEED = 4;
enum { GENERATIONS_MIN = 5 };

typedef struct {
    crew *team;
    worker *hands;
    size_t count;
    size_t order[CONTENDERS_MAX];
    uint64_t iterations[CONTENDERS_MAX];
    double batch_ns, worker_ns;
    rng shuffler;
    sample_log log;
} race;

static void shuffle(race *state) {
    for (size_t i = 0; i < state->count; i++) {
        size_t j = rng_below(&state->shuffler, (uint32_t)i + 1);
        state->order[i] = state->order[j];
        state->order[j] = i;
    }
}

static size_t live_workers(const race *state) {
    size_t live = 0;
    for (size_t i = 0; i < state->count; i++)
        live += state->hands[i].pid != 0;
    return live;
}

static void dismiss(worker *hand, const char *why) {
    crew_dismiss(hand->team, hand->serves, GATE_FAIL, why);
    worker_kill(hand);
}

// Grows the batch until it is long enough twice running, since one slow batch may be a stall.
static void calibrate(race *state, size_t at) {
    worker *hand = &state->hands[at];
    uint64_t *iterations = &state->iterations[at];
    *iterations = 1;
    if (state->team->run->declared->reset)
        return;
    for (int long_enough = 0; long_enough < 2 && worker_order(hand, ORDER_BATCH, *iterations);) {
        double shortfall = state->batch_ns / (double)(hand->box->wall_ns + 1);
        long_enough = shortfall <= 1 ? long_enough + 1 : 0;
        if (shortfall > 1 && *iterations > UINT64_C(1) << 40) {
            dismiss(hand, "the loop takes no time however often it runs; was it optimised away?");
            return;
        }
        if (shortfall > 1)
            *iterations = (uint64_t)ceil((double)*iterations * fmin(shortfall * 1.1, 10));
    }
}

static void equalise_batches(race *state) {
    for (size_t i = 0; i < state->count; i++) {
        for (size_t j = 0; j < i && state->hands[i].pid; j++) {
            double factor = (double)state->iterations[i] / (double)state->iterations[j];
            if (state->hands[j].pid && factor < SIMILAR_SPEED && factor > 1 / SIMILAR_SPEED) {
                state->iterations[i] = state->iterations[j];
                break;
            }
        }
    }
}

static void warm_up(const race *state, size_t at) {
    uint64_t start = clock_wall_ns();
    while (worker_order(&state->hands[at], ORDER_BATCH, state->iterations[at]) &&
           (double)(clock_wall_ns() - start) < WARM_UP_SHARE * state->worker_ns) {
    }
}

// In random order, since a process's place in memory depends on when it started.
static void start_generation(race *state) {
    trial *run = state->team->run;
    bool first = run->generations == 0;
    shuffle(state);
    for (size_t i = 0; i < state->count; i++) {
        size_t at = state->order[i];
        worker *hand = &state->hands[at];
        if (run->contenders[at].gate != GATE_PASS || (hand->pid && !first))
            continue;
        if (!hand->pid && !(worker_start(hand, state->team, &run->contenders[at], NULL) &&
                            worker_order(hand, ORDER_SETUP, 0)))
            continue;
        if (first)
            calibrate(state, at);
        if (hand->pid)
            warm_up(state, at);
    }
    if (first)
        equalise_batches(state);
}

static void take_sample(const race *state, size_t at, sample *taken) {
    worker *hand = &state->hands[at];
    if (!hand->pid || !worker_order(hand, ORDER_BATCH, state->iterations[at]))
        return;
    const mailbox *box = hand->box;
    if (box->units == 0) {
        dismiss(hand, "its loop counted no units in a timed batch");
        return;
    }
    hand->serves->page_faults += (double)box->page_faults;
    taken->units += (double)box->units;
    taken->wall_ns += (double)box->wall_ns;
    taken->cpu_ns += (double)box->cpu_ns;
    for (size_t i = 0; i < box->phases.count; i++) {
        double *total = figures_at(&hand->serves->phases, box->phases.items[i].name);
        if (total)
            *total += box->phases.items[i].value;
    }
}

// A random order and then its mirror image, which cancels a steady drift.
static void run_round(race *state) {
    sample *round = samples_next_round(&state->log);
    shuffle(state);
    for (size_t i = 0; i < 2 * state->count; i++) {
        size_t at = state->order[i < state->count ? i : 2 * state->count - 1 - i];
        take_sample(state, at, &round[at]);
    }
}

static void retire_workers(const race *state, bool residents_too) {
    for (worker *hand = state->hands; hand < state->hands + state->count; hand++) {
        if (!hand->pid || (contender_is_resident(hand->serves) && !residents_too))
            continue;
        hand->serves->peak_bytes = fmax(hand->serves->peak_bytes, worker_peak_bytes(hand));
        if (worker_order(hand, ORDER_CHECK, 0))
            worker_retire(hand);
    }
}

void timing_race(crew *team, worker *hands) {
    trial *run = team->run;
    const assay_case *declared = run->declared;
    race state = {
        .team = team,
        .hands = hands,
        .count = run->contender_count,
        .batch_ns = 1e9 * (declared->batch_seconds > 0 ? declared->batch_seconds : BATCH_SECONDS),
        .worker_ns =
            1e9 * (declared->worker_seconds > 0 ? declared->worker_seconds : WORKER_SECONDS),
        .shuffler = rng_stream(run->asked->seed, clock_wall_ns()),
        .log = {.run = run},
    };
    team->timing = true;
    progress_expect(trial_seconds(run));
    progress_step("timing");

    // The length is fixed in advance: stopping on a good-looking interval would bias it.
    uint64_t start = clock_wall_ns();
    for (double left = 1; left > 0 && trial_baseline(run) && !interrupted();) {
        uint64_t conceived = clock_wall_ns();
        start_generation(&state);
        uint64_t born = clock_wall_ns();
        // Workers that are slow to set up are timed for longer, so that they are worth it.
        double length_ns =
            fmax(state.worker_ns * (double)live_workers(&state), (double)(born - conceived) / 3);
        do
            run_round(&state);
        while ((double)(clock_wall_ns() - born) < length_ns && live_workers(&state) > 0);
        retire_workers(&state, false);

        double spent = (double)(clock_wall_ns() - start) / 1e9, done = (double)++run->generations;
        left = fmax(trial_seconds(run) - spent, spent / done * (GENERATIONS_MIN - done));
        progress_expect(left);
    }
    retire_workers(&state, true);
    if (!interrupted())
        samples_conclude(&state.log);
    samples_free(&state.log);
}
