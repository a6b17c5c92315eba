#include "harness/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "harness/command.h"

static sample *sample_of(const sample_log *log, size_t round, size_t member) {
    return &log->samples[round * log->width + member];
}

void samples_next_round(sample_log *log) {
    if (log->rounds == log->capacity) {
        log->capacity = 2 * log->capacity + 64;
        log->samples = reallocarray(log->samples, log->capacity * log->width, sizeof *log->samples);
        log->generation_of = reallocarray(log->generation_of, log->capacity, sizeof(size_t));
        CHECK(log->samples && log->generation_of);
    }
    log->generation_of[log->rounds] = log->generations;
    memset(sample_of(log, log->rounds++, 0), 0, log->width * sizeof *log->samples);
}

void samples_add(sample_log *log, size_t member, const batch_cost *cost, const figures *phases,
                 double credit) {
    double wall_ns = fmax((double)cost->wall_ns, 1), cpu_ns = fmax((double)cost->cpu_ns, 1);
    // CPU time stands for elapsed time only on one core, and with nothing to wait for.
    bool undivided = log->run->cores == 1 && cost->waits == 0;
    sample *taken = sample_of(log, log->rounds - 1, member);
    taken->units += (double)cost->units * credit;
    taken->wall_ns += wall_ns;
    taken->busy_ns += undivided ? fmin(cpu_ns, wall_ns) : wall_ns;
    log->totals[member].cpu_ns += cpu_ns;
    log->totals[member].page_faults += (double)cost->page_faults;
    figures_add(&log->totals[member].phases, phases);
}

void samples_end_generation(sample_log *log, double yardstick_ns) {
    log->yardsticks = reallocarray(log->yardsticks, log->generations + 1, sizeof *log->yardsticks);
    CHECK(log->yardsticks);
    log->yardsticks[log->generations++] = yardstick_ns;
}

void samples_free(sample_log *log) {
    free(log->yardsticks);
    free(log->samples);
    free(log->generation_of);
}

// Some of the log's rounds, with room to sort a figure from each.
typedef struct {
    const sample_log *log;
    size_t first, end;
    double *scratch;
} span;

static double wall_per_unit(const sample_log *log, size_t round, size_t member) {
    const sample *taken = sample_of(log, round, member);
    return taken->wall_ns / taken->units;
}

static double median_time(span part, size_t member) {
    for (size_t round = part.first; round < part.end; round++)
        part.scratch[round - part.first] = wall_per_unit(part.log, round, member);
    return stats_median(part.scratch, part.end - part.first);
}

static sample total_of(span part, size_t member) {
    sample total = {0};
    for (size_t round = part.first; round < part.end; round++) {
        total.units += sample_of(part.log, round, member)->units;
        total.busy_ns += sample_of(part.log, round, member)->busy_ns;
    }
    return total;
}

static generation_ratio compare(span part, size_t member, size_t baseline) {
    size_t rounds = part.end - part.first;
    for (size_t round = part.first; round < part.end; round++)
        part.scratch[round - part.first] =
            log(wall_per_unit(part.log, round, member) / wall_per_unit(part.log, round, baseline));
    sample ours = total_of(part, member), theirs = total_of(part, baseline);
    return (generation_ratio){stats_median(part.scratch, rounds), ours.busy_ns / ours.units,
                              theirs.busy_ns / theirs.units, rounds};
}

static figures mean_phases(span all, size_t member) {
    figures phases = all.log->totals[member].phases;
    double units = total_of(all, member).units;
    for (size_t i = 0; i < phases.count; i++)
        phases.items[i].value /= units;
    return phases;
}

static bool built_apart(const trial *run, const contender *a, const contender *b) {
    return !binary_equal(a->preload, b->preload) || !binary_equal(a->module, b->module) ||
           !binary_equal(contender_library(run, a), contender_library(run, b)) ||
           !binary_equal(a->program, b->program) || (run->commands && run->commands->build);
}

static void conclude(span all, size_t member, size_t baseline, double seconds) {
    const sample_log *log = all.log;
    contender *one = log->members[member];
    generation_ratio *ratios = keep(log->generations, sizeof *ratios);
    one->generations = log->generations;
    one->rounds = log->rounds;
    one->generation_ns = keep(log->generations, sizeof *one->generation_ns);
    for (span part = {log, 0, 0, all.scratch}; part.first < log->rounds; part.first = part.end) {
        size_t generation = log->generation_of[part.first];
        while (part.end < log->rounds && log->generation_of[part.end] == generation)
            part.end++;
        one->generation_ns[generation] = median_time(part, member);
        ratios[generation] = compare(part, member, baseline);
    }
    one->ns_per_unit = one->median_ns = median_time(all, member);
    one->units = total_of(all, member).units;
    one->mean_ns = total_of(all, member).busy_ns / one->units;
    one->cpu_ns = log->totals[member].cpu_ns / one->units;
    one->page_faults = log->totals[member].page_faults / one->units;
    one->phases = mean_phases(all, member);
    one->yardstick_ns = stats_median(log->yardsticks, log->generations);
    one->verdict = VERDICT_BASELINE;
    if (member == baseline)
        return;

    one->rival_ns = median_time(all, baseline);
    one->rival_phases = mean_phases(all, baseline);
    one->separate_build = built_apart(log->run, one, log->members[baseline]);
    standard held = trial_standard(log->run);
    held.floor = one->separate_build ? LAYOUT_EFFECT : 0;
    judgement found = verdict_judge(ratios, log->generations, held);
    one->ratio = found.ratio;
    one->confidence = found.confidence;
    one->too_few_runs = found.confidence < held.confidence;
    one->verdict = found.verdict;
    one->judged_on_totals = found.on_totals;
    one->settle_seconds = found.verdict == VERDICT_UNSURE ? (found.growth - 1) * seconds : 0;
}

void samples_conclude(const sample_log *log, double seconds) {
    span all = {log, 0, log->rounds, calloc(log->rounds + 1, sizeof *all.scratch)};
    CHECK(all.scratch);
    for (size_t i = 0, baseline = 0; i < log->width; i++) {
        if (log->members[i]->gate != GATE_PASS)
            baseline += baseline == i;
        else
            conclude(all, i, baseline, seconds);
    }
    free(all.scratch);
}

// A quotient of two medians is not the median of paired ratios, and it is the ratio that is judged.
void samples_derive_times(trial *run) {
    const contender *baseline = trial_baseline(run);
    contender *end = run->contenders + run->contender_count;
    if (!baseline || baseline->verdict != VERDICT_BASELINE)
        return;
    double baseline_ns = baseline->median_ns;
    for (const contender *one = run->contenders; one < end; one++)
        baseline_ns = one->judged_on_totals ? baseline->mean_ns : baseline_ns;
    for (contender *one = run->contenders; one < end; one++)
        if (one->verdict != VERDICT_NONE)
            one->ns_per_unit = baseline_ns * (one == baseline ? 1 : one->ratio.value);
}
