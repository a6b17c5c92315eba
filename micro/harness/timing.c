#include "harness/timing.h"

#include <math.h>

#include "base/clock.h"
#include "harness/events.h"
#include "harness/gate.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "harness/race.h"
#include "os/pause.h"

static const double BATCH_SECONDS = 25e-6, WORKER_BATCHES = 200, WORKER_SECONDS_MAX = 0.025;
static const double WARM_UP_SHARE = 0.05;
// A batch this long is no stall, and is warm-up enough.
static const double LONG_BATCH_NS = 1e8;
// Variants within this factor of each other run equal batches, so overheads weigh on them alike.
static const double SIMILAR_SPEED = 4;
// Long batches, so that turning counters on and off weighs nothing, and enough of them for every
// multiplexed group to have its turns.
static const double COUNTED_BATCH_NS = 1e7, COUNTED_NS = 2e8;

// One contender's worker and batches.
typedef struct {
    worker hand;
    uint64_t iterations; // 0 until it is sized
    double iteration_ns;
    double debt; // planted iterations that it has yet to do
} lane;

typedef struct {
    crew *team;
    lane lanes[CONTENDERS_MAX];
    double batch_ns;
    const lane *last_on_gpu;
} track;

static lane *lane_of(track *state, const contender *one) {
    return &state->lanes[one - state->team->run->contenders];
}

static lane *member_lane(const race *heat, size_t member) {
    return lane_of(heat->place->context, heat->log.members[member]);
}

static void dismiss(worker *hand, const char *why) {
    crew_dismiss(hand->team, hand->serves, GATE_FAIL, why);
    worker_kill(hand);
}

static bool start(lane *own, crew *team, contender *one) {
    return worker_start(&own->hand, team, one, NULL) && worker_order(&own->hand, ORDER_SETUP, 0);
}

// Grows the batch until it is long enough twice running, since one slow batch may be a stall.
static void size_batch(lane *own, double batch_ns) {
    worker *hand = &own->hand;
    bool single = hand->team->run->declared->reset != NULL;
    own->iterations = 1;
    for (int long_enough = 0;
         long_enough < 2 && worker_order(hand, ORDER_BATCH, own->iterations);) {
        double wall_ns = (double)(hand->box->cost.wall_ns + 1), shortfall = batch_ns / wall_ns;
        own->iteration_ns = wall_ns / (double)own->iterations;
        if (single || (shortfall <= 1 && wall_ns > LONG_BATCH_NS))
            return;
        long_enough = shortfall <= 1 ? long_enough + 1 : 0;
        if (shortfall > 1 && own->iterations > UINT64_C(1) << 40) {
            dismiss(hand, "the loop takes no time however often it runs; was it optimised away?");
            return;
        }
        if (shortfall > 1)
            own->iterations = (uint64_t)ceil((double)own->iterations * fmin(shortfall * 1.1, 10));
    }
}

static void equalise_batches(const race *heat) {
    for (size_t i = 0; i < heat->log.width; i++) {
        lane *later = member_lane(heat, i);
        for (size_t j = 0; j < i && later->hand.pid; j++) {
            const lane *earlier = member_lane(heat, j);
            double factor = (double)later->iterations / (double)earlier->iterations;
            if (earlier->hand.pid && factor < SIMILAR_SPEED && factor > 1 / SIMILAR_SPEED) {
                later->iterations = earlier->iterations;
                break;
            }
        }
    }
}

static void warm_up(lane *own, double worker_ns) {
    uint64_t began = clock_wall_ns();
    while (worker_order(&own->hand, ORDER_BATCH, own->iterations) &&
           (double)(clock_wall_ns() - began) < WARM_UP_SHARE * worker_ns) {
    }
}

static void begin_generation(race *heat) {
    track *state = heat->place->context;
    state->team->timing = true;
    for (size_t i = 0; i < heat->log.width; i++) {
        contender *one = heat->log.members[heat->order[i]];
        lane *own = lane_of(state, one);
        bool sized = own->iterations > 0;
        if (one->gate != GATE_PASS || (own->hand.pid && sized) ||
            (!own->hand.pid && !start(own, state->team, one)))
            continue;
        if (!sized)
            size_batch(own, state->batch_ns);
        if (own->hand.pid && (sized || own->iteration_ns < LONG_BATCH_NS))
            warm_up(own, heat->place->generation_ns);
    }
    if (heat->log.generations == 0)
        equalise_batches(heat);
}

static uint64_t planted_iterations(lane *own, handicap planted) {
    own->debt += planted.share * (double)own->iterations;
    if (own->debt * own->iteration_ns < 1e9 * planted.lump_seconds)
        return 0;
    uint64_t paid = (uint64_t)own->debt;
    own->debt -= (double)paid;
    return paid;
}

static bool run_batch(lane *own, uint64_t iterations) {
    if (own->hand.pid && worker_order(&own->hand, ORDER_BATCH, iterations) &&
        own->hand.box->cost.units == 0)
        dismiss(&own->hand, "its loop counted no units in a timed batch");
    return own->hand.pid != 0;
}

// A GPU takes 0.2 ms to turn from one process to another, so an untimed batch pays for that.
static void reclaim_gpu(track *state, lane *own) {
    if (state->last_on_gpu && state->last_on_gpu != own &&
        own->iteration_ns * (double)own->iterations < LONG_BATCH_NS)
        run_batch(own, own->iterations);
    state->last_on_gpu = own;
}

static void take_turn(race *heat, size_t member) {
    lane *own = member_lane(heat, member);
    if (contender_is_resident(heat->log.members[member]))
        reclaim_gpu(heat->place->context, own);
    uint64_t iterations =
        own->iterations + planted_iterations(own, heat->log.members[member]->planted);
    // The same for all in a round.
    if (own->hand.pid)
        own->hand.box->stack_offset = 1 + (uint32_t)(rng_mix(heat->log.rounds) % STACK_OFFSETS);
    for (unsigned pauses = pause_count(); run_batch(own, iterations); pauses = pause_count()) {
        if (pause_count() != pauses)
            continue;
        samples_add(&heat->log, member, &own->hand.box->cost, &own->hand.box->phases,
                    (double)own->iterations / (double)iterations);
        return;
    }
}

static void check_last_batch(worker *hand, bool stays) {
    if (!hand->pid)
        return;
    if (!hand->serves->peak_from_case)
        hand->serves->peak_bytes = fmax(hand->serves->peak_bytes, worker_peak_bytes(hand));
    if (worker_order(hand, ORDER_CHECK, 0) && !stays)
        worker_retire(hand);
}

static void end_generation(race *heat) {
    for (size_t i = 0; i < heat->log.width; i++)
        if (!contender_is_resident(heat->log.members[i]))
            check_last_batch(&member_lane(heat, i)->hand, false);
}

static void gate(void *context, contender *one) {
    track *state = context;
    state->team->timing = false;
    gate_contender(state->team, one, &lane_of(state, one)->hand);
}

// In a worker of its own, so that counting does not disturb the times.
static void count_events(lane *own, crew *team, contender *one) {
    progress_step("counting %s", one->name);
    team->counting = true;
    bool started = start(own, team, one);
    team->counting = false;
    if (started)
        size_batch(own, COUNTED_BATCH_NS);
    event_tally tally = {0};
    if (own->hand.pid)
        events_begin(&tally, own->hand.box->counted);
    uint64_t began = clock_wall_ns();
    while ((tally.units == 0 || (double)(clock_wall_ns() - began) < COUNTED_NS) &&
           run_batch(own, own->iterations))
        events_add(&tally, own->hand.box->counted, &own->hand.box->cost);
    check_last_batch(&own->hand, false);
    if (one->gate == GATE_PASS && !interrupted())
        events_conclude(&one->counts, team->run->events, &tally);
}

static void release(void *context, contender *one, bool stays) {
    track *state = context;
    lane *own = lane_of(state, one);
    check_last_batch(&own->hand, stays);
    if (!stays && state->team->run->events && one->gate == GATE_PASS && own->iterations > 0 &&
        !interrupted())
        count_events(own, state->team, one);
}

void timing_race(crew *team) {
    const assay_case *declared = team->run->declared;
    double batch_seconds = declared->batch_seconds > 0 ? declared->batch_seconds : BATCH_SECONDS;
    bool chosen = declared->worker_seconds > 0;
    double longest = chosen ? declared->worker_seconds : WORKER_SECONDS_MAX;
    double worker_seconds = chosen ? longest : fmin(WORKER_BATCHES * batch_seconds, longest);
    track state = {.team = team, .batch_ns = 1e9 * batch_seconds};
    race_trial(team->run, &(venue){&state, 1e9 * worker_seconds, 1e9 * longest, gate, take_turn,
                                   begin_generation, end_generation, release});
}
