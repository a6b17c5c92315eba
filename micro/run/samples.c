#include "run/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "result/read.h"
#include "run/builds.h"

static const double UNDISTURBED = 0.99, UNDISTURBED_SHARE_MIN = 0.1;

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
    // CPU time stands for elapsed time only on one core, and with nothing to wait for. A program
    // that never waited had no other thread or process, wherever it ran.
    bool undivided =
        cost->waits == 0 && (log->run->cores == 1 || log->members[member]->planned->command);
    sample *taken = sample_of(log, log->rounds - 1, member);
    taken->units += (double)cost->units * credit;
    taken->wall_ns += wall_ns;
    taken->is_wall_clock |= !undivided;
    double busy_ns = undivided ? fmin(cpu_ns, wall_ns) : wall_ns;
    taken->busy_ns += busy_ns;
    log->totals[member].batches++;
    log->totals[member].undisturbed += busy_ns >= UNDISTURBED * wall_ns;
    log->totals[member].cpu_ns += cpu_ns;
    log->totals[member].page_faults += (double)cost->page_faults;
    log->totals[member].kernel_ns += (double)cost->kernel_ns;
    log->totals[member].waits += (double)cost->waits;
    readings_merge(&log->totals[member].phases, phases);
}

void samples_end_generation(sample_log *log, double reference_loop_ns, double seconds) {
    log->reference_loop_ns =
        reallocarray(log->reference_loop_ns, log->generations + 1, sizeof *log->reference_loop_ns);
    CHECK(log->reference_loop_ns);
    log->reference_loop_ns[log->generations++] = reference_loop_ns;
    double racing = 0;
    for (size_t i = 0; i < log->width; i++)
        racing += samples_is_racing(log, i);
    for (size_t i = 0; i < log->width; i++) {
        if (!samples_is_racing(log, i))
            continue;
        log->progress[i].rounds = log->rounds;
        log->progress[i].generations = log->generations;
        log->progress[i].seconds += seconds / racing;
    }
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
    bool by_wall_clock;
} span;

// A program that takes time from nearly every batch may be working for the variant, as a server
// that it started would be. That time then counts, for all the members alike.
static bool others_may_be_helping(const sample_log *log) {
    for (size_t i = 0; i < log->width; i++)
        if ((double)log->totals[i].undisturbed <
            UNDISTURBED_SHARE_MIN * (double)log->totals[i].batches)
            return true;
    return false;
}

static double spent_ns(span part, size_t round, size_t member) {
    const sample *taken = sample_of(part.log, round, member);
    return part.by_wall_clock ? taken->wall_ns : taken->busy_ns;
}

static double time_per_unit(span part, size_t round, size_t member) {
    return spent_ns(part, round, member) / sample_of(part.log, round, member)->units;
}

static double median_time(span part, size_t member) {
    for (size_t round = part.first; round < part.end; round++)
        part.scratch[round - part.first] = time_per_unit(part, round, member);
    return stats_median(part.scratch, part.end - part.first);
}

static sample total_of(span part, size_t member) {
    sample total = {0};
    for (size_t round = part.first; round < part.end; round++) {
        total.units += sample_of(part.log, round, member)->units;
        total.busy_ns += spent_ns(part, round, member);
    }
    return total;
}

// What other programs took must be left out of both sides or of neither.
static generation_ratio compare(span part, size_t member, size_t baseline) {
    size_t rounds = part.end - part.first, waited = 0;
    for (size_t round = part.first; round < part.end; round++)
        waited += sample_of(part.log, round, member)->is_wall_clock ||
                  sample_of(part.log, round, baseline)->is_wall_clock;
    part.by_wall_clock |= 2 * waited > rounds;
    for (size_t round = part.first; round < part.end; round++)
        part.scratch[round - part.first] =
            log(time_per_unit(part, round, member) / time_per_unit(part, round, baseline));
    sample ours = total_of(part, member), theirs = total_of(part, baseline);
    return (generation_ratio){cluster_of(part.scratch, rounds), ours.busy_ns / ours.units,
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

// The generation that begins at round `first`.
static span generation_at(span all, size_t first) {
    span part = all;
    part.first = part.end = first;
    while (part.end < all.end && all.log->generation_of[part.end] == all.log->generation_of[first])
        part.end++;
    return part;
}

static span rounds_of(const sample_log *log, size_t member, double *scratch) {
    return (span){log, 0, log->progress[member].rounds, scratch, others_may_be_helping(log)};
}

// Over the generations that both ran in.
static judgement judge(const sample_log *log, size_t member, size_t baseline, double *scratch) {
    const case_run *run = log->run;
    size_t briefer =
        log->progress[member].rounds < log->progress[baseline].rounds ? member : baseline;
    span all = rounds_of(log, briefer, scratch);
    generation_ratio *ratios = g_new(generation_ratio, log->generations);
    size_t count = 0;
    for (span part = generation_at(all, 0); part.first < all.end;
         part = generation_at(all, part.end))
        ratios[count++] = compare(part, member, baseline);
    standard held = case_standard(run);
    held.floor = builds_allowance(run, log->members[member], log->members[baseline]);
    bool is_open_ended = plan_extra_seconds(run->whole, run->planned) > 0;
    judgement found = verdict_judge(
        ratios, count, is_open_ended ? standard_at_look(held, log->progress[briefer].look) : held);
    found.confidence = fmin(found.confidence, held.confidence);
    g_free(ratios);
    return found;
}

static size_t baseline_of(const sample_log *log) {
    size_t first = 0;
    while (first + 1 < log->width && log->members[first]->gate.outcome != GATE_PASS)
        first++;
    return first;
}

bool samples_settle(sample_log *log, double seconds) {
    // The forecast is rough, so a verdict gets the benefit of the doubt.
    static const double HOPE = 3;
    size_t baseline = baseline_of(log);
    if (!samples_is_racing(log, baseline))
        return false;
    double *scratch = g_new(double, log->rounds);
    bool any_open = false;
    for (size_t i = baseline + 1; i < log->width; i++) {
        if (!samples_is_racing(log, i))
            continue;
        judgement found = judge(log, i, baseline, scratch);
        // It and the baseline would both have to run.
        double needed = 2 * (found.growth - 1) * log->progress[i].seconds;
        // One disturbance can spoil the whole of the first look, and its forecast with it.
        bool has_hope =
            needed <= HOPE * seconds || (log->progress[i].look == 0 && isfinite(needed));
        bool open = found.verdict == VERDICT_UNSURE && has_hope;
        log->progress[i].settled = !open;
        log->progress[i].look += open;
        any_open |= open;
    }
    log->progress[baseline].look += any_open;
    g_free(scratch);
    return any_open;
}

static void set_judgement(json_t *fields, judgement found) {
    json_t *ratio = interval_json(found.ratio);
    set_number(ratio, "confidence", found.confidence);
    set_text(ratio, "basis", found.on_totals ? "total" : "typical");
    set_text(fields, "verdict", verdict_name(found.verdict));
    json_object_set_new(fields, "ratio", ratio);
}

json_t *samples_judge(const sample_log *log, size_t member, size_t baseline) {
    g_autofree double *scratch = g_new(double, log->rounds);
    json_t *fields = json_own(json_object());
    set_judgement(fields, judge(log, member, baseline, scratch));
    return fields;
}

static void set_verdict(const sample_log *log, size_t member, size_t baseline, double *scratch) {
    const case_run *run = log->run;
    json_t *fields = log->members[member]->findings;
    judgement found = judge(log, member, baseline, scratch);
    set_judgement(fields, found);
    builds_describe(fields, run, log->members[member], log->members[baseline]);
    set_flag(fields, "too_few_runs", found.confidence < case_standard(run).confidence);
    // --time is shared among all the variants, or all the pairs. If none was given, it must also
    // cover what this race took.
    double shares = run->planned->pairs > 0 ? 2 * (double)run->planned->pairs : (double)log->width;
    double covered = plan_extra_seconds(run->whole, run->planned) == 0;
    if (found.verdict == VERDICT_UNSURE)
        set_number(fields, "settle_seconds",
                   (found.growth - covered) * log->progress[member].seconds * shares);
    if (run->planned->pairs > 0)
        set_mean_phases(fields, "baseline_phases", rounds_of(log, baseline, scratch), baseline);
}

static void conclude(const sample_log *log, size_t member, size_t baseline, double *scratch) {
    span all = rounds_of(log, member, scratch);
    variant_run *one = log->members[member];
    json_t *fields = one->findings, *medians = json_array();
    for (span part = generation_at(all, 0); part.first < all.end;
         part = generation_at(all, part.end))
        json_array_append_new(medians, json_real(median_time(part, member)));
    sample total = total_of(all, member);
    one->mean_ns = total.busy_ns / total.units;
    set_number(fields, "ns_per_unit", median_time(all, member));
    set_number(fields, "median_ns_per_unit", get_number(fields, "ns_per_unit"));
    set_text(fields, "verdict", verdict_name(VERDICT_BASELINE));
    if (member != baseline)
        set_verdict(log, member, baseline, scratch);
    set_number(fields, "cpu_ns_per_unit", log->totals[member].cpu_ns / total.units);
    size_t generations = log->progress[member].generations;
    memcpy(scratch, log->reference_loop_ns, generations * sizeof *scratch);
    set_number(fields, "yardstick_ns", stats_median(scratch, generations));
    set_integer(fields, "rounds", (double)all.end);
    set_integer(fields, "units", total.units);
    set_number(fields, "page_faults_per_unit", log->totals[member].page_faults / total.units);
    set_number(fields, "waits_per_unit", log->totals[member].waits / total.units);
    if (one->planned->command)
        set_number(fields, "kernel_ns_per_unit", log->totals[member].kernel_ns / total.units);
    set_mean_phases(fields, "phases", all, member);
    set_text(fields, "workers", one->uses_gpu ? "resident" : "fresh");
    json_object_set_new(fields, "samples", medians);
}

void samples_conclude(const sample_log *log) {
    double *scratch = g_new(double, log->rounds);
    for (size_t i = 0; i < log->width; i++)
        if (log->members[i]->gate.outcome == GATE_PASS)
            conclude(log, i, baseline_of(log), scratch);
    g_free(scratch);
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
