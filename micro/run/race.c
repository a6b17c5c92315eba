#include "run/race.h"

#include <math.h>

#include "base/clock.h"
#include "os/noise.h"
#include "os/output_file.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "process/pause.h"
#include "run/profiling.h"
#include "run/ranking.h"

enum { LONG_GENERATION_EVERY = 8, PAIRS_WANTED = 4 };
static const double SLOW_GENERATION_SECONDS = 2;
// It goes on to the rounds that a verdict needs, if those take at most so many times the time
// that the user chose, or else so many seconds.
static const double OVERRUN_FACTOR = 10, OVERRUN_SECONDS = 3600, LONG_WAIT_SECONDS = 60;
// New workers meet new luck, but a few long rounds are mostly noise of their own. So a generation
// goes on for so many rounds, or so many times its start-up, if the race still gets its
// generations.
enum { ROUNDS_WANTED = 32, START_UPS_MAX = 4, GENERATIONS_WANTED = 50 };
// Turns as long as this are too dear to be taken twice in a generation.
static const double LONG_TURN_NS = 1e8;

const probe *const probes[PROBES_MAX] = {&counter_probe, &cachegrind_probe};

static void shuffle(race *current) {
    for (size_t i = 0; i < current->log.width; i++) {
        size_t j = rng_below(&current->shuffler, (uint32_t)i + 1);
        current->order[i] = current->order[j];
        current->order[j] = i;
    }
}

static bool is_abandoned(const race *current) {
    const sample_log *log = &current->log;
    bool any_out = false;
    for (size_t i = 0; i < log->width; i++)
        any_out |= log->members[i]->gate.outcome != GATE_PASS;
    // One variant of a pair has nothing to be compared with.
    return (log->run->planned->pairs > 0 && any_out) || interrupted() || log->run->refused;
}

size_t still_racing(const race *current) {
    size_t racing = 0;
    for (size_t i = 0; i < current->log.width; i++)
        racing += samples_is_racing(&current->log, i);
    return is_abandoned(current) ? 0 : racing;
}

static void run_round(race *current, bool mirrored) {
    size_t width = current->log.width;
    samples_next_round(&current->log);
    for (size_t i = 0; i < width && !interrupted(); i++) {
        size_t member = current->order[mirrored ? width - 1 - i : i];
        if (samples_is_racing(&current->log, member))
            current->runs->take_turn(current, member);
    }
}

// A random order and then its mirror image, which cancels a steady drift.
static void run_pair_of_rounds(race *current) {
    uint64_t start = pause_clock_ns();
    bool first = current->log.rounds == 0;
    shuffle(current);
    run_round(current, false);
    bool dear = (double)(pause_clock_ns() - start) >= LONG_TURN_NS * (double)still_racing(current);
    if (!dear)
        run_round(current, true);
    // The very first may be a stall itself, with nothing to tell it by.
    double spent_ns = (double)(pause_clock_ns() - start);
    if ((dear || !first) &&
        (current->quickest_pair_ns == 0 || spent_ns < current->quickest_pair_ns))
        current->quickest_pair_ns = spent_ns;
}

static bool generation_goes_on(const race *current, size_t pairs, size_t rounds, double start_up_ns,
                               double timed_ns) {
    bool is_long = (current->log.generations + 1) % LONG_GENERATION_EVERY == 0;
    double each_ns = is_long ? current->runs->long_generation_ns : current->runs->generation_ns;
    // Workers that are slow to set up are timed for longer, so that they are worth it.
    double length_ns = fmax(each_ns * (double)still_racing(current), start_up_ns / 3);
    double next_ns = timed_ns + current->quickest_pair_ns;
    // One stall must not use up a generation, whose median would then be that stall. A median of
    // two rounds hides none, so there are more if they cost less than new workers.
    return pairs == 0 || timed_ns < length_ns ||
           (pairs < PAIRS_WANTED && PAIRS_WANTED * current->quickest_pair_ns < length_ns) ||
           (rounds == 2 && current->quickest_pair_ns < start_up_ns) ||
           (rounds < ROUNDS_WANTED && next_ns < START_UPS_MAX * start_up_ns &&
            (start_up_ns + next_ns) * GENERATIONS_WANTED < 1e9 * current->seconds);
}

void run_generation(race *current) {
    uint64_t conceived = pause_clock_ns();
    // A process's place in memory depends on when it started.
    shuffle(current);
    current->runs->begin_generation(current);
    uint64_t born = pause_clock_ns();
    size_t first_round = current->log.rounds;
    for (size_t pairs = 0;
         still_racing(current) > 0 &&
         generation_goes_on(current, pairs, current->log.rounds - first_round,
                            (double)(born - conceived), (double)(pause_clock_ns() - born));
         pairs++)
        run_pair_of_rounds(current);
    double reference_loop_ns = noise_reference_loop_ns();
    if (current->runs->end_generation)
        current->runs->end_generation(current);
    samples_end_generation(&current->log, reference_loop_ns, pause_seconds_since(conceived));
}

static double least_generations(race *current, double seconds, double each) {
    const case_run *run = current->log.run;
    if (run->whole->options.generations_min > 0)
        return (double)run->whole->options.generations_min;
    bool chosen = run->whole->options.seconds > 0;
    double least = chosen && each > SLOW_GENERATION_SECONDS ? GENERATIONS_IF_SLOW : GENERATIONS_MIN;
    double rounds_each = fmax((double)current->log.rounds / (double)current->log.generations, 1);
    double needed = ceil((double)case_standard(run).rounds / rounds_each);
    bool affordable = run->whole->options.needs_verdict ||
                      needed * each <= (chosen ? OVERRUN_FACTOR * seconds : OVERRUN_SECONDS);
    if (still_racing(current) < 2 || run->whole->options.is_rough || !affordable)
        return least;
    if (current->log.generations == 1 && needed * each > fmax(seconds, LONG_WAIT_SECONDS))
        notify(text_format("a verdict needs %.0f rounds, which take about %.0f min",
                           needed * rounds_each, ceil(needed * each / 60)));
    return fmax(least, needed);
}

// The length is fixed in advance: stopping on a good-looking interval would bias it.
static void run_generations(race *current, double seconds, double races_after) {
    uint64_t start = pause_clock_ns();
    current->seconds = seconds;
    progress_expect(seconds * (1 + races_after));
    for (double more = 1; more >= 1 && still_racing(current) > 0;) {
        run_generation(current);
        double done = (double)current->log.generations, each = pause_seconds_since(start) / done;
        more = fmax(seconds / each, least_generations(current, seconds, each)) - done;
        progress_expect(each * (more + (done + more) * races_after));
    }
}

// Each stretch is twice as long as the last, and its length too is fixed before it starts.
static void run_while_open(race *current, double seconds) {
    double stretch = seconds / ((1 << (LOOKS - 1)) - 1);
    for (size_t look = 1;
         look < LOOKS && still_racing(current) > 1 && samples_settle(&current->log, seconds);
         look++) {
        progress_step("timing those that are not yet settled");
        progress_expect(stretch);
        current->quickest_pair_ns = 0;
        current->seconds += stretch;
        for (uint64_t start = pause_clock_ns();
             still_racing(current) > 1 && pause_seconds_since(start) < stretch;)
            run_generation(current);
        seconds -= stretch;
        stretch *= 2;
    }
}

// Where the probes are all that is wanted, a variant that they cannot see is not worth its gate.
static void skip_if_unseen(const case_run *run, variant_run *one) {
    for (size_t i = 0; i < PROBES_MAX && one->uses_gpu && one->gate.outcome == GATE_PASS; i++)
        if (run->whole->options.kind == RUN_PROBES && run->shared->probe_states[i] &&
            !probes[i]->sees_gpu)
            one->gate = (gate_report){GATE_SKIPPED,
                                      text_format("%s cannot see into a GPU", probes[i]->name)};
}

static void admit(const runner *runs, case_run *run, variant_run *one) {
    // Every variant starts as passing, so none may get past this unexamined.
    if (one->gate.outcome == GATE_PASS && (interrupted() || run->refused))
        one->gate = (gate_report){GATE_SKIPPED, "the run ended before its gate"};
    skip_if_unseen(run, one);
    if (one->gate.outcome != GATE_PASS)
        return;
    output_opened_meanwhile();
    runs->gate(runs->state, one);
    const char *output = output_opened_meanwhile();
    if (output)
        run->refused = text_format("%s is an input of '%s', so it is not overwritten", output,
                                   one->planned->name);
    // Some variants tell only once they are open.
    skip_if_unseen(run, one);
}

static void apply_probes(const runner *runs, case_run *run, variant_run *one) {
    probe_target target = {runs->access, runs->state, one, run->planned, variant_place(run, one)};
    reason why;
    for (size_t i = 0; i < PROBES_MAX; i++) {
        void *state = run->shared->probe_states[i];
        if (!state || one->gate.outcome != GATE_PASS || run->empty || run->refused ||
            interrupted() || (one->uses_gpu && !probes[i]->sees_gpu))
            continue;
        if (probes[i]->observe(state, &target, one->findings, &why) != STATUS_OK)
            run->refused = text_format("%s; is the disk full?", why.text);
        if (one->gate.outcome == GATE_FAIL)
            one->gate.reason = text_format("%s, under %s", one->gate.reason, probes[i]->name);
    }
}

static void run_race(race *current, double seconds, size_t races_after) {
    sample_log *log = &current->log;
    const runner *runs = current->runs;
    const run_options *options = &log->run->whole->options;
    current->shuffler = rng_stream(options->seed, clock_wall_ns());
    bool timed = options->kind == RUN_TIME && !log->run->empty;
    if (timed) {
        progress_step("timing %s", log->run->planned->pairs > 0
                                       ? log->members[log->width - 1]->planned->name
                                       : "them");
        run_generations(current, seconds, (double)races_after);
        double extra = plan_extra_seconds(log->run->whole, log->run->planned);
        if (extra > 0)
            run_while_open(current, extra);
    }
    for (size_t i = 0; i < log->width; i++)
        runs->release(runs->state, log->members[i], i == 0 && races_after > 0);
    // The baseline's turn comes with its last race.
    size_t first = races_after > 0;
    if (timed && runs->measure_memory)
        runs->measure_memory(runs->state, log->members + first, log->width - first);
    for (size_t i = first; i < log->width; i++)
        apply_probes(runs, log->run, log->members[i]);
    if (timed && !is_abandoned(current)) {
        samples_conclude(log);
        ranking_conclude(log);
    }
    samples_free(log);
}

// Gates and starts come out of the time here, since they can be most of it.
static void race_in_pairs(case_run *run, const runner *runs, double seconds) {
    uint64_t start = pause_clock_ns();
    size_t pairs = run->planned->variant_count - 1;
    admit(runs, run, run->variants);
    for (size_t i = 1; i <= pairs; i++) {
        race current = {runs, {run, {run->variants, &run->variants[i]}, 2}};
        admit(runs, run, &run->variants[i]);
        double left = (seconds - pause_seconds_since(start)) / (double)(pairs - i + 1);
        run_race(&current, fmax(left, seconds / (double)pairs / 4), pairs - i);
    }
}

void race_case(case_run *run, const runner *runs) {
    double seconds = plan_seconds(run->whole, run->planned);
    if (run->planned->pairs > 0 && run->planned->variant_count > 1) {
        race_in_pairs(run, runs, seconds);
    } else {
        race current = {runs, {run}};
        FOR_EACH_VARIANT (one, run) {
            current.log.members[current.log.width++] = one;
            admit(runs, run, one);
        }
        run_race(&current, seconds, 0);
    }
    samples_derive_times(run);
    profiling_race(run, runs, seconds);
}
