#include "harness/race.h"

#include <math.h>

#include "base/clock.h"
#include "harness/interrupt.h"
#include "harness/noise.h"
#include "harness/progress.h"
#include "os/output_file.h"
#include "os/pause.h"

// A race that has run out of time still gets five generations, or three if those are slow and the
// user chose the time.
enum { GENERATIONS_MIN = 5, GENERATIONS_IF_SLOW = 3, LONG_GENERATION_EVERY = 8, PAIRS_WANTED = 4 };
static const double SLOW_GENERATION_SECONDS = 2;
// It goes on to the rounds that a verdict needs, if those take at most so many times the time
// that the user chose, or else so many seconds.
static const double OVERRUN_FACTOR = 10, OVERRUN_SECONDS = 300;
// Turns as long as this are too dear to be taken twice in a generation.
static const double LONG_TURN_NS = 1e8;

static void shuffle(race *heat) {
    for (size_t i = 0; i < heat->log.width; i++) {
        size_t j = rng_below(&heat->shuffler, (uint32_t)i + 1);
        heat->order[i] = heat->order[j];
        heat->order[j] = i;
    }
}

static size_t runners(const race *heat) {
    size_t passing = 0;
    for (size_t i = 0; i < heat->log.width; i++)
        passing += heat->log.members[i]->gate == GATE_PASS;
    // One variant of a heat has nothing to be compared with.
    bool abandoned = heat->log.run->in_heats && passing < heat->log.width;
    return abandoned || interrupted() || heat->log.run->refused ? 0 : passing;
}

static void run_round(race *heat, bool mirrored) {
    size_t width = heat->log.width;
    samples_next_round(&heat->log);
    for (size_t i = 0; i < width && !interrupted(); i++) {
        size_t member = heat->order[mirrored ? width - 1 - i : i];
        if (heat->log.members[member]->gate == GATE_PASS)
            heat->place->take_turn(heat, member);
    }
}

// A random order and then its mirror image, which cancels a steady drift.
static void run_pair_of_rounds(race *heat) {
    uint64_t start = pause_clock_ns();
    bool first = heat->log.rounds == 0;
    shuffle(heat);
    run_round(heat, false);
    bool dear = (double)(pause_clock_ns() - start) >= LONG_TURN_NS * (double)runners(heat);
    if (!dear)
        run_round(heat, true);
    // The very first may be a stall itself, with nothing to tell it by.
    double spent_ns = (double)(pause_clock_ns() - start);
    if ((dear || !first) && (heat->quickest_pair_ns == 0 || spent_ns < heat->quickest_pair_ns))
        heat->quickest_pair_ns = spent_ns;
}

static void run_generation(race *heat) {
    uint64_t conceived = pause_clock_ns();
    // A process's place in memory depends on when it started.
    shuffle(heat);
    if (heat->place->begin_generation)
        heat->place->begin_generation(heat);
    uint64_t born = pause_clock_ns();
    double running = (double)runners(heat);
    bool is_long = (heat->log.generations + 1) % LONG_GENERATION_EVERY == 0;
    double each_ns = is_long ? heat->place->long_generation_ns : heat->place->generation_ns;
    // Workers that are slow to set up are timed for longer, so that they are worth it.
    double length_ns = fmax(each_ns * running, (double)(born - conceived) / 3);
    // One stall must not use up a generation, whose median would then be that stall.
    for (size_t pairs = 0; runners(heat) > 0; pairs++) {
        bool has_room = pairs < PAIRS_WANTED && PAIRS_WANTED * heat->quickest_pair_ns < length_ns;
        if (pairs > 0 && (double)(pause_clock_ns() - born) >= length_ns && !has_room)
            break;
        run_pair_of_rounds(heat);
    }
    samples_end_generation(&heat->log, noise_yardstick_ns());
    if (heat->place->end_generation)
        heat->place->end_generation(heat);
}

static double least_generations(const race *heat, double seconds, double each) {
    const trial *run = heat->log.run;
    bool chosen = run->asked->seconds > 0;
    double least = chosen && each > SLOW_GENERATION_SECONDS ? GENERATIONS_IF_SLOW : GENERATIONS_MIN;
    double rounds_each = fmax((double)heat->log.rounds / (double)heat->log.generations, 1);
    double needed =
        ceil((double)verdict_rounds_needed(trial_standard(run).confidence) / rounds_each);
    bool affordable = needed * each <= (chosen ? OVERRUN_FACTOR * seconds : OVERRUN_SECONDS);
    return runners(heat) > 1 && affordable ? fmax(least, needed) : least;
}

// The length is fixed in advance: stopping on a good-looking interval would bias it. Gives the
// seconds that it took.
static double run_generations(race *heat, double seconds, double heats_after) {
    uint64_t start = pause_clock_ns();
    progress_expect(seconds * (1 + heats_after));
    for (double more = 1; more >= 1 && runners(heat) > 0;) {
        run_generation(heat);
        double done = (double)heat->log.generations, each = pause_seconds_since(start) / done;
        more = fmax(seconds / each, least_generations(heat, seconds, each)) - done;
        progress_expect(each * (more + (done + more) * heats_after));
    }
    return pause_seconds_since(start);
}

static void admit(const venue *place, trial *run, contender *one) {
    // Every contender starts as passing, so none may get past this unexamined.
    if (one->gate == GATE_PASS && (interrupted() || run->refused)) {
        one->gate = GATE_SKIPPED;
        one->reason = "the trial ended before its gate";
    }
    if (one->gate != GATE_PASS)
        return;
    output_opened_meanwhile();
    place->gate(place->context, one);
    const char *output = output_opened_meanwhile();
    if (output)
        run->refused =
            text_format("%s is an input of '%s', so it is not overwritten", output, one->name);
}

static void run_heat(race *heat, double seconds, size_t heats_after) {
    sample_log *log = &heat->log;
    heat->shuffler = rng_stream(log->run->asked->seed, clock_wall_ns());
    bool measured = heat->place->take_turn && !log->run->empty;
    if (measured) {
        progress_step("timing%s", log->run->in_heats
                                      ? text_format(" %s", log->members[log->width - 1]->name)
                                      : "");
        seconds = run_generations(heat, seconds, (double)heats_after);
    }
    for (size_t i = 0; heat->place->release && i < log->width; i++)
        heat->place->release(heat->place->context, log->members[i], i == 0 && heats_after > 0);
    if (measured && runners(heat) > 0)
        samples_conclude(log, seconds);
    samples_free(log);
}

// Gates and starts come out of the time here, since they can be most of it.
static void race_in_heats(trial *run, const venue *place) {
    uint64_t start = pause_clock_ns();
    size_t heats = run->contender_count - 1;
    contender *baseline = run->contenders;
    admit(place, run, baseline);
    for (size_t i = 1; i <= heats; i++) {
        race heat = {place, {run, {baseline, &run->contenders[i]}, 2}};
        admit(place, run, &run->contenders[i]);
        double left = (trial_seconds(run) - pause_seconds_since(start)) / (double)(heats - i + 1);
        run_heat(&heat, fmax(left, trial_seconds(run) / (double)heats / 4), heats - i);
    }
    for (size_t i = 1; i <= heats; i++) {
        run->contenders[i].settle_seconds *= (double)heats;
        if (baseline->gate != GATE_PASS)
            run->contenders[i].verdict = VERDICT_NONE;
    }
}

static void race_all_at_once(trial *run, const venue *place) {
    race heat = {place, {.run = run, .width = run->contender_count}};
    for (size_t i = 0; i < run->contender_count; i++) {
        heat.log.members[i] = &run->contenders[i];
        admit(place, run, &run->contenders[i]);
    }
    run_heat(&heat, trial_seconds(run), 0);
}

void race_trial(trial *run, const venue *place) {
    run->in_heats &= run->contender_count > 1;
    (run->in_heats ? race_in_heats : race_all_at_once)(run, place);
    samples_derive_times(run);
}
