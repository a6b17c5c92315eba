#include "run/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "result/read.h"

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

void samples_add(sample_log *log, size_t member, const batch_cost *cost, const readings *phases,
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
    log->totals[member].kernel_ns += (double)cost->kernel_ns;
    log->totals[member].waits += (double)cost->waits;
    readings_merge(&log->totals[member].phases, phases);
}

void samples_end_generation(sample_log *log, double reference_loop_ns) {
    log->reference_loop_ns =
        reallocarray(log->reference_loop_ns, log->generations + 1, sizeof *log->reference_loop_ns);
    CHECK(log->reference_loop_ns);
    log->reference_loop_ns[log->generations++] = reference_loop_ns;
}

void samples_free(sample_log *log) {
    free(log->reference_loop_ns);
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

static void set_mean_phases(json_t *fields, const char *key, span all, size_t member) {
    readings phases = all.log->totals[member].phases;
    double units = total_of(all, member).units;
    for (size_t i = 0; i < phases.count; i++)
        phases.items[i].value /= units;
    json_object_del(fields, key);
    set_readings(fields, key, &phases);
}

static bool built_apart(const case_run *run, const variant_run *a, const variant_run *b) {
    if (a->planned->command)
        return !binary_equal(a->provider, b->provider) || run->whole->programs.build ||
               a->planned->folder || !binary_equal(a->planned->preload, b->planned->preload);
    return !binary_equal(a->planned->preload, b->planned->preload) ||
           !binary_equal(a->planned->module, b->planned->module) ||
           !binary_equal(variant_library(run, a), variant_library(run, b));
}

static void judge(span all, size_t member, size_t baseline, const generation_ratio *ratios,
                  double seconds) {
    const case_run *run = all.log->run;
    json_t *fields = all.log->members[member]->findings;
    bool separate = built_apart(run, all.log->members[member], all.log->members[baseline]);
    standard held = case_standard(run);
    held.floor = separate ? LAYOUT_EFFECT : 0;
    judgement found = verdict_judge(ratios, all.log->generations, held);
    json_t *ratio = interval_json(found.ratio);
    set_number(ratio, "confidence", found.confidence);
    set_text(ratio, "basis", found.on_totals ? "total" : "typical");
    set_text(fields, "verdict", verdict_name(found.verdict));
    json_object_set_new(fields, "ratio", ratio);
    set_flag(fields, "separate_build", separate);
    set_flag(fields, "too_few_runs", found.confidence < held.confidence);
    // --time is for all the pairs, of which this race gets only its share.
    if (found.verdict == VERDICT_UNSURE)
        set_number(fields, "settle_seconds",
                   (found.growth - 1) * seconds * fmax((double)run->planned->pairs, 1));
    if (run->planned->pairs > 0)
        set_mean_phases(fields, "baseline_phases", all, baseline);
}

static void conclude(span all, size_t member, size_t baseline, double seconds) {
    const sample_log *log = all.log;
    variant_run *one = log->members[member];
    json_t *fields = one->findings, *medians = json_array();
    generation_ratio *ratios = arena_alloc(log->generations, sizeof *ratios);
    for (span part = {log, 0, 0, all.scratch}; part.first < log->rounds; part.first = part.end) {
        size_t generation = log->generation_of[part.first];
        while (part.end < log->rounds && log->generation_of[part.end] == generation)
            part.end++;
        json_array_append_new(medians, json_real(median_time(part, member)));
        ratios[generation] = compare(part, member, baseline);
    }
    sample total = total_of(all, member);
    one->mean_ns = total.busy_ns / total.units;
    set_number(fields, "ns_per_unit", median_time(all, member));
    set_number(fields, "median_ns_per_unit", get_number(fields, "ns_per_unit"));
    set_text(fields, "verdict", verdict_name(VERDICT_BASELINE));
    if (member != baseline)
        judge(all, member, baseline, ratios, seconds);
    set_number(fields, "cpu_ns_per_unit", log->totals[member].cpu_ns / total.units);
    set_number(fields, "yardstick_ns", stats_median(log->reference_loop_ns, log->generations));
    set_integer(fields, "rounds", (double)log->rounds);
    set_integer(fields, "units", total.units);
    set_number(fields, "page_faults_per_unit", log->totals[member].page_faults / total.units);
    set_number(fields, "waits_per_unit", log->totals[member].waits / total.units);
    if (one->planned->command)
        set_number(fields, "kernel_ns_per_unit", log->totals[member].kernel_ns / total.units);
    set_mean_phases(fields, "phases", all, member);
    set_text(fields, "workers", one->uses_gpu ? "resident" : "fresh");
    json_object_set_new(fields, "samples", medians);
}

void samples_conclude(const sample_log *log, double seconds) {
    span all = {log, 0, log->rounds, calloc(log->rounds + 1, sizeof *all.scratch)};
    CHECK(all.scratch);
    for (size_t i = 0, baseline = 0; i < log->width; i++) {
        if (log->members[i]->gate.outcome != GATE_PASS)
            baseline += baseline == i;
        else
            conclude(all, i, baseline, seconds);
    }
    free(all.scratch);
}

// A quotient of two medians is not the median of paired ratios, and it is the ratio that is judged.
void samples_derive_times(case_run *run) {
    const variant_run *baseline = NULL;
    bool on_totals = false;
    FOR_EACH_VARIANT (one, run) {
        if (one->gate.outcome != GATE_PASS)
            continue;
        baseline = has_text(one->findings, "verdict", "baseline") ? one : baseline;
        on_totals |= has_text(json_object_get(one->findings, "ratio"), "basis", "total");
    }
    double baseline_ns = !baseline   ? 0
                         : on_totals ? baseline->mean_ns
                                     : get_number(baseline->findings, "median_ns_per_unit");
    FOR_EACH_VARIANT (one, run) {
        interval ratio = {1};
        if (one != baseline && !get_interval(&ratio, one->findings, "ratio"))
            continue;
        // A baseline that failed in a later pair takes the earlier verdicts with it.
        if (baseline)
            set_number(one->findings, "ns_per_unit", baseline_ns * ratio.value);
        else
            json_object_clear(one->findings);
    }
}
