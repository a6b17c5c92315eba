#include "run/profiling.h"

#include <math.h>

#include "base/clock.h"
#include "os/progress.h"
#include "probe/profile/gap.h"
#include "probe/profile/sampler.h"
#include "process/pause.h"
#include "result/read.h"

void profiling_begin_turn(const race *current) {
    if (current->sampled)
        sampler_listen();
}

void profiling_end_turn(const race *current, size_t member, const batch_cost *cost,
                        const readings *phases, pid_t worker) {
    if (current->sampled)
        profiler_add(current->sampled, member, current->log.generations, cost, phases, worker);
}

static void start_sampling(race *current) {
    double turn_cpu_ns = 0;
    bool has_use = false;
    for (size_t i = 0; i < current->log.width; i++) {
        const json_t *timed = current->log.members[i]->findings;
        turn_cpu_ns =
            fmax(turn_cpu_ns, get_number(timed, "cpu_ns_per_unit") * get_number(timed, "units") /
                                  get_number(timed, "rounds"));
        has_use |= !current->log.members[i]->uses_gpu;
    }
    reason why;
    if (has_use && profiler_sample(current->sampled, turn_cpu_ns, &why) != STATUS_OK)
        for (size_t i = 0; i < current->log.width; i++)
            set_text(current->log.members[i]->findings, "profile_refused", why.text);
}

static bool has_gpu_member(const race *current) {
    bool found = false;
    for (size_t i = 0; i < current->log.width; i++)
        found |= current->log.members[i]->uses_gpu;
    return found;
}

static void write_profiles(const race *done) {
    variant_run *const *members = done->log.members;
    const member_profile *seen = done->sampled->members;
    for (size_t i = 0; i < done->log.width; i++) {
        json_t *fields = members[i]->findings;
        if (members[i]->gate.outcome != GATE_PASS || !json_object_get(fields, "ns_per_unit"))
            continue;
        if (!members[i]->uses_gpu && !json_object_get(fields, "stacks"))
            gap_write_stacks(fields, &seen[i]);
        gap_write_rows(fields, &seen[i], seen, members[i]->uses_gpu || members[0]->uses_gpu);
    }
}

// The first member is the baseline.
static void run_sampled(race *current, double seconds) {
    const runner *runs = current->runs;
    sample_log *log = &current->log;
    current->shuffler = rng_stream(log->run->whole->options.seed, clock_wall_ns());
    current->sampled = profiler_new();
    start_sampling(current);
    if (!current->sampled->followed && !has_gpu_member(current))
        return;
    progress_step("profiling %s", log->width == 2 ? log->members[1]->planned->name : "them");
    progress_expect(seconds);
    // What this race would add to their fields, such as a higher peak of memory, is left out.
    json_t *timed[VARIANTS_MAX] = {0};
    for (size_t i = 0; i < log->width; i++) {
        timed[i] = log->members[i]->findings;
        log->members[i]->findings = json_own(json_deep_copy(timed[i]));
    }
    // The clock starts after the first generation, which also reads the debug information.
    for (uint64_t start = 0; still_racing(current) > 0 && (log->generations < GENERATIONS_MIN ||
                                                           pause_seconds_since(start) < seconds);) {
        run_generation(current);
        start = start ? start : pause_clock_ns();
    }
    for (size_t i = 0; i < log->width; i++) {
        runs->release(runs->state, log->members[i], false);
        log->members[i]->findings = timed[i];
    }
    if (!profiler_stop(current->sampled))
        text_list_add_new(&log->members[0]->gate.warnings,
                          "samples were lost, so the profile overstates [kernel] or [waiting]");
    // One of them may have failed meanwhile.
    samples_derive_times(log->run);
    write_profiles(current);
    samples_free(log);
}

void profiling_race(case_run *run, const runner *runs, double seconds) {
    race all = {runs, {run}};
    FOR_EACH_VARIANT (one, run) {
        if (one->gate.outcome == GATE_PASS && json_object_get(one->findings, "ns_per_unit"))
            all.log.members[all.log.width++] = one;
    }
    if (!run->whole->options.profile || still_racing(&all) == 0)
        return;
    if (run->planned->pairs == 0) {
        run_sampled(&all, seconds);
        return;
    }
    for (size_t i = 1; i < all.log.width; i++)
        run_sampled(&(race){runs, {run, {all.log.members[0], all.log.members[i]}, 2}},
                    seconds / (double)(all.log.width - 1));
}
