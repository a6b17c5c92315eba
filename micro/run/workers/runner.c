#include "run/workers/runner.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/threads.h"
#include "os/cpus.h"
#include "plan/replay.h"
#include "process/interrupt.h"
#include "process/layouts.h"
#include "process/pause.h"
#include "result/read.h"
#include "run/profiling.h"
#include "run/workers/gate.h"
#include "run/workers/resting.h"

static const double BATCH_SECONDS = 25e-6, WORKER_BATCHES = 200, WORKER_SECONDS_MAX = 0.025;
static const double WARM_UP_SHARE = 0.05;
// A batch this long is no stall, and is warm-up enough.
static const double LONG_BATCH_NS = 1e8;
// Variants within this factor of each other run equal batches, so overheads weigh on them alike.
static const double SIMILAR_SPEED = 4;
// Long batches, so that turning counters on and off weighs nothing, and enough of them for every
// multiplexed group to have its turns.
static const double COUNTED_BATCH_NS = 1e7, COUNTED_NS = 2e8;
// Long enough for a score of samples.
static const double SAMPLED_BATCH_NS = 2e6;

// One variant_run's worker and batches.
typedef struct {
    worker process;
    uint64_t iterations; // 0 until it is sized
    double iteration_ns;
    size_t growing_batches; // in which a fresh worker still faults its heap in; 0 until it is known
    bool has_own_peak;      // which the case measured in the gate
    double debt;            // planted iterations that it has yet to do
} variant_timer;

typedef struct {
    worker_group group;
    variant_timer timers[VARIANTS_MAX];
    double batch_ns;
    const variant_timer *last_on_gpu;
} worker_runner;

static variant_timer *timer_of(worker_runner *state, const variant_run *one) {
    return &state->timers[variant_place(state->group.run, one)];
}

static variant_timer *member_timer(const race *current, size_t member) {
    return timer_of(current->runs->state, current->log.members[member]);
}

static void dismiss(worker *process, const char *why) {
    variant_dismiss(process->group, process->serves, GATE_FAIL, why);
    worker_kill(process);
}

static bool start(variant_timer *own, worker_group *group, variant_run *one) {
    return worker_start(&own->process, group, one, NULL) &&
           worker_order(&own->process, ORDER_SETUP, 0);
}

// Grows the batch until it is long enough twice running, since one slow batch may be a stall.
static void size_batch(variant_timer *own, double batch_ns) {
    worker *process = &own->process;
    bool single = process->group->run->planned->declared->has_reset;
    own->iterations = 1;
    for (int long_enough = 0;
         long_enough < 2 && worker_order(process, ORDER_BATCH, own->iterations);) {
        double wall_ns = (double)(process->box->cost.wall_ns + 1), shortfall = batch_ns / wall_ns;
        own->iteration_ns = wall_ns / (double)own->iterations;
        if (single || (shortfall <= 1 && wall_ns > LONG_BATCH_NS))
            return;
        long_enough = shortfall <= 1 ? long_enough + 1 : 0;
        if (shortfall > 1 && own->iterations > UINT64_C(1) << 40) {
            dismiss(process,
                    "the loop takes no time however often it runs; was it optimised away?");
            return;
        }
        if (shortfall > 1)
            own->iterations = (uint64_t)ceil((double)own->iterations * fmin(shortfall * 1.1, 10));
    }
}

static void equalise_batches(const race *current) {
    for (size_t i = 0; i < current->log.width; i++) {
        variant_timer *later = member_timer(current, i);
        for (size_t j = 0; j < i && later->process.pid; j++) {
            const variant_timer *earlier = member_timer(current, j);
            double factor = (double)later->iterations / (double)earlier->iterations;
            if (earlier->process.pid && factor < SIMILAR_SPEED && factor > 1 / SIMILAR_SPEED) {
                later->iterations = earlier->iterations;
                break;
            }
        }
    }
}

// A fresh heap takes a few batches to reach its size, and their page faults would be much of the
// noise. Faults that go on after that are the variant's own, and are timed.
static void count_growing_batches(variant_timer *own) {
    enum { WATCHED = 8, FAULTS_SLACK = 4 };
    uint64_t faults[WATCHED], least = UINT64_MAX;
    size_t watched = 0;
    while (watched < WATCHED && least > FAULTS_SLACK &&
           worker_order(&own->process, ORDER_BATCH, own->iterations)) {
        faults[watched] = own->process.box->cost.page_faults;
        least = MIN(least, faults[watched]);
        watched++;
    }
    own->growing_batches = 1;
    while (own->growing_batches < watched &&
           faults[own->growing_batches] > 2 * least + FAULTS_SLACK)
        own->growing_batches++;
}

static void warm_up(variant_timer *own, double worker_ns) {
    uint64_t began = clock_wall_ns();
    for (size_t batches = 1; worker_order(&own->process, ORDER_BATCH, own->iterations) &&
                             (batches < own->growing_batches ||
                              (double)(clock_wall_ns() - began) < WARM_UP_SHARE * worker_ns);
         batches++) {
    }
}

static void relink(case_run *run, const variant_run *one, uint64_t seed) {
    variant_files files = variant_files_of(run, one);
    reason why;
    for (size_t i = 0; i < COUNT_OF(files.each) && !one->uses_gpu && !run->refused; i++)
        // Two objects that are much alike must not get the same gaps.
        if (layout_varies(files.each[i]) &&
            layout_renew(files.each[i], seed * (g_str_hash(files.each[i]->path) | 1), &why) !=
                STATUS_OK)
            run->refused = text_format("%s", why.text);
}

static void begin_generation(race *current) {
    worker_runner *state = current->runs->state;
    state->group.timing = true;
    // The first generation's workers are the gate's, and a profile reads its symbols afterwards.
    uint64_t layout =
        current->log.generations > 0 && !current->sampled ? rng_next(&current->shuffler) : 0;
    for (size_t i = 0; i < current->log.width; i++)
        if (samples_is_racing(&current->log, i))
            relink(current->log.run, current->log.members[i], layout);
    for (size_t i = 0; i < current->log.width; i++) {
        variant_run *one = current->log.members[current->order[i]];
        variant_timer *own = timer_of(state, one);
        bool sized = own->iterations > 0 && !(current->sampled && current->log.generations == 0);
        if (!samples_is_racing(&current->log, current->order[i]) || (own->process.pid && sized) ||
            (!own->process.pid && !start(own, &state->group, one)))
            continue;
        if (!sized)
            size_batch(own, fmax(state->batch_ns, current->sampled ? SAMPLED_BATCH_NS : 0));
        else if (own->growing_batches == 0 && own->iteration_ns < LONG_BATCH_NS)
            count_growing_batches(own);
        if (own->process.pid && (sized || own->iteration_ns < LONG_BATCH_NS))
            warm_up(own, current->runs->generation_ns);
    }
    if (current->log.generations == 0)
        equalise_batches(current);
}

// Gives the extra iterations for this batch. Where it has too few to be lengthened by whole ones,
// the worker spins on the clock instead.
static uint64_t plant_slowdown(variant_timer *own, slowdown planted) {
    enum { FINE_ENOUGH = 8 };
    double each = planted.share * (double)own->iterations;
    own->debt += each;
    double paid = own->debt * own->iteration_ns < 1e9 * planted.lump_seconds ? 0
                  : each >= FINE_ENOUGH                                      ? floor(own->debt)
                                                                             : own->debt;
    own->debt -= paid;
    own->process.box->planted_share = each >= FINE_ENOUGH ? 0 : paid / (double)own->iterations;
    return each >= FINE_ENOUGH ? (uint64_t)paid : 0;
}

static bool run_batch(variant_timer *own, uint64_t iterations) {
    if (own->process.pid && worker_order(&own->process, ORDER_BATCH, iterations) &&
        own->process.box->cost.units == 0)
        dismiss(&own->process, "its loop counted no units in a timed batch");
    return own->process.pid != 0;
}

// A GPU takes 0.2 ms to turn from one process to another, so an untimed batch pays for that.
static void reclaim_gpu(worker_runner *state, variant_timer *own) {
    if (state->last_on_gpu && state->last_on_gpu != own &&
        own->iteration_ns * (double)own->iterations < LONG_BATCH_NS)
        run_batch(own, own->iterations);
    state->last_on_gpu = own;
}

static void take_turn(race *current, size_t member) {
    variant_timer *own = member_timer(current, member);
    if (current->log.members[member]->uses_gpu)
        reclaim_gpu(current->runs->state, own);
    if (!own->process.pid)
        return;
    uint64_t iterations =
        own->iterations + plant_slowdown(own, current->log.members[member]->planned->planted);
    // The same for all in a round.
    own->process.box->stack_offset = 1 + (uint32_t)(rng_mix(current->log.rounds) % STACK_OFFSETS);
    profiling_begin_turn(current);
    for (unsigned pauses = pause_count(); run_batch(own, iterations); pauses = pause_count()) {
        if (pause_count() != pauses)
            continue;
        samples_add(&current->log, member, &own->process.box->cost, &own->process.box->phases,
                    (double)own->iterations / (double)iterations);
        profiling_end_turn(current, member, &own->process.box->cost, &own->process.box->phases,
                           own->process.pid);
        return;
    }
}

static void check_last_batch(variant_timer *own, bool stays) {
    if (!own->process.pid)
        return;
    if (!own->has_own_peak && !resting_is_wanted(own->process.serves))
        variant_note_peak(own->process.serves, worker_peak_bytes(&own->process));
    if (worker_order(&own->process, ORDER_CHECK, 0) && !stays)
        worker_retire(&own->process);
}

static void end_generation(race *current) {
    for (size_t i = 0; i < current->log.width; i++)
        if (!current->log.members[i]->uses_gpu)
            check_last_batch(member_timer(current, i), false);
}

static void gate(void *context, variant_run *one) {
    worker_runner *state = context;
    variant_timer *own = timer_of(state, one);
    bool timed = state->group.run->whole->options.kind == RUN_TIME;
    state->group.timing = false;
    own->has_own_peak = gate_variant(&state->group, one, timed ? &own->process : NULL);
}

static void release(void *context, variant_run *one, bool stays) {
    check_last_batch(timer_of(context, one), stays);
    // So that the probes' counts repeat.
    relink(((worker_runner *)context)->group.run, one, 0);
}

static void measure_memory(void *context, variant_run *const *variants, size_t count) {
    resting_measure(&((worker_runner *)context)->group, variants, count);
}

// In a worker of its own, so that counting does not disturb the times.
static bool count_events(void *context, variant_run *one, const event_set *events,
                         event_tally *tally) {
    worker_runner *state = context;
    variant_timer *own = timer_of(state, one);
    state->group.events = events;
    if (start(own, &state->group, one))
        size_batch(own, COUNTED_BATCH_NS);
    state->group.events = NULL;
    if (own->process.pid)
        events_begin(tally, own->process.box->counted);
    uint64_t began = clock_wall_ns();
    while ((tally->units == 0 || (double)(clock_wall_ns() - began) < COUNTED_NS) &&
           run_batch(own, own->iterations))
        events_add(tally, own->process.box->counted, &own->process.box->cost);
    check_last_batch(own, false);
    return one->gate.outcome == GATE_PASS && !interrupted();
}

// A batch of no iterations only resets.
static bool run_wrapped(void *context, variant_run *one, const text_list *wrapper,
                        uint64_t warm_up_iterations, uint64_t measured, uint64_t *units) {
    worker own;
    if (!worker_start(&own, &((worker_runner *)context)->group, one, wrapper) ||
        !worker_order(&own, ORDER_SETUP, 0))
        return false;
    const uint64_t batches[] = {warm_up_iterations, warm_up_iterations, measured};
    for (size_t i = 0; i < COUNT_OF(batches); i++)
        if (!worker_order(&own, ORDER_BATCH, batches[i]))
            return false;
    *units = own.box->cost.units;
    return worker_retire(&own);
}

void workers_open(workspace *shared) {
    shared->workers = arena_alloc(1, sizeof *shared->workers);
    const char *preload = getenv("LD_PRELOAD");
    if (preload && *preload)
        text_list_add(&shared->warnings, "workers do not inherit LD_PRELOAD; to measure an "
                                         "allocator, give its path as a variant");
}

void workers_close(worker_cache *cache) {
    if (cache->input)
        close(cache->input);
}

worker_group workers_begin(case_run *run) {
    const case_plan *planned = run->planned;
    worker_cache *cache = run->shared->workers;
    const char *input_of =
        text_format("%s %s", planned->declared->name, case_params(case_entry(planned), NULL));
    if (g_strcmp0(input_of, cache->input_of) != 0) {
        workers_close(cache);
        *cache =
            (worker_cache){memfd_create("input", MFD_CLOEXEC), input_of, false, cache->clauses};
        CHECK(cache->input > 0);
    }
    return (worker_group){run, .expected_of = planned->expected_of,
                          .expected_digest = planned->expected_digest};
}

// An allocator's threads are woken for each batch, which must be long enough to hide that.
static double least_batch_seconds(const case_run *run) {
    static const double SECONDS_A_THREAD = 1e-3, THREADS_COUNTED = 8;
    const case_info *declared = run->planned->declared;
    double seconds = declared->batch_seconds > 0 ? declared->batch_seconds : BATCH_SECONDS;
    return declared->flags & ASSAY_PRELOADS && run->cores_wanted > 1
               ? fmax(seconds, SECONDS_A_THREAD * fmin((double)run->cores_wanted, THREADS_COUNTED))
               : seconds;
}

// A simulation gets one core, so that its threads, and so its counts, repeat.
static size_t cores_wanted(const case_run *run) {
    const case_info *declared = run->planned->declared;
    int64_t cores = declared->flags & ASSAY_ALL_CORES ? 0 : 1;
    for (const assay_option *param = declared->params; param->name; param++)
        if (param->kind == ASSAY_CORES &&
            option_number(&cores, settings_get(&run->planned->params, param->name)))
            cores = MAX(cores, 1);
    return run->whole->options.kind == RUN_PROBES ? 1 : (size_t)cores;
}

// A case's own choice gives way if even the fewest generations would overrun the user's --time.
static double longest_worker_seconds(const case_run *run) {
    const double wanted = run->planned->declared->worker_seconds,
                 total = run->whole->options.seconds;
    const double share = total / GENERATIONS_IF_SLOW / (double)run->planned->variant_count;
    if (wanted <= 0)
        return WORKER_SECONDS_MAX;
    return total > 0 ? fmin(wanted, fmax(share, WORKER_SECONDS_MAX)) : wanted;
}

json_t *workers_run(case_run *run) {
    const case_info *declared = run->planned->declared;
    run->cores_wanted = cores_wanted(run);
    double batch_seconds = least_batch_seconds(run);
    bool chosen = declared->worker_seconds > 0;
    double longest = longest_worker_seconds(run);
    double worker_seconds = chosen ? longest : fmin(WORKER_BATCHES * batch_seconds, longest);
    worker_runner state = {workers_begin(run), .batch_ns = 1e9 * batch_seconds};
    // Workers inherit this. The parent shares their cores, so that a lone one never idles between
    // batches.
    run->cores = cpus_pin(run->cores_wanted ? run->cores_wanted : THREADS_MAX,
                          run->whole->options.cpus != NULL);
    race_case(run, &(runner){&state,
                             1e9 * worker_seconds,
                             1e9 * longest,
                             gate,
                             begin_generation,
                             take_turn,
                             end_generation,
                             release,
                             {count_events, run_wrapped},
                             measure_memory});
    cpus_unpin();
    return case_result(run, replay_of_case(run->whole, run->planned));
}
