#include "harness/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "base/numbers.h"
#include "harness/stats.h"

// The chance that any of a trial's intervals misses.
static const double ERROR_RATE = 0.01;

sample *samples_next_round(sample_log *log) {
    size_t width = log->run->contender_count;
    if (log->rounds == log->capacity) {
        log->capacity = 2 * log->capacity + 64;
        log->samples = reallocarray(log->samples, log->capacity * width, sizeof *log->samples);
        log->generation_of = reallocarray(log->generation_of, log->capacity, sizeof(size_t));
        CHECK(log->samples && log->generation_of);
    }
    log->generation_of[log->rounds] = log->run->generations;
    return memset(&log->samples[log->rounds++ * width], 0, width * sizeof *log->samples);
}

void samples_free(sample_log *log) {
    free(log->samples);
    free(log->generation_of);
}

static const sample *sample_of(const sample_log *log, size_t round, const contender *one) {
    return &log->samples[round * log->run->contender_count + (size_t)(one - log->run->contenders)];
}

static double wall_per_unit(const sample *taken) {
    return fmax(taken->wall_ns, 1) / taken->units;
}

static double median_time(const sample_log *log, const contender *one, size_t first, size_t end,
                          double *scratch) {
    for (size_t round = first; round < end; round++)
        scratch[round - first] = wall_per_unit(sample_of(log, round, one));
    return stats_median(scratch, end - first);
}

static sample total_of(const sample_log *log, const contender *one, size_t first, size_t end) {
    sample total = {0};
    for (size_t round = first; round < end; round++) {
        total.units += sample_of(log, round, one)->units;
        total.cpu_ns += sample_of(log, round, one)->cpu_ns;
    }
    return total;
}

static log_ratios compare(const sample_log *record, const contender *one, const contender *baseline,
                          size_t first, size_t end, double *scratch) {
    for (size_t round = first; round < end; round++)
        scratch[round - first] = log(wall_per_unit(sample_of(record, round, one)) /
                                     wall_per_unit(sample_of(record, round, baseline)));
    log_ratios found = {stats_median(scratch, end - first), NAN};
    // CPU time stands for elapsed time only on one core and with no device to wait for.
    if (record->run->cores == 1 && !contender_is_resident(one) &&
        !contender_is_resident(baseline)) {
        sample ours = total_of(record, one, first, end),
               theirs = total_of(record, baseline, first, end);
        found.total =
            log(fmax(ours.cpu_ns, 1) / ours.units / (fmax(theirs.cpu_ns, 1) / theirs.units));
    }
    return found;
}

static void conclude(const sample_log *log, contender *one, double *scratch) {
    const trial *run = log->run;
    const contender *baseline = trial_baseline(run);
    log_ratios *ratios = keep(run->generations, sizeof *ratios);
    one->generation_ns = keep(run->generations, sizeof *one->generation_ns);
    for (size_t first = 0, end = 0; first < log->rounds; first = end) {
        size_t generation = log->generation_of[first];
        while (end < log->rounds && log->generation_of[end] == generation)
            end++;
        one->generation_ns[generation] = median_time(log, one, first, end, scratch);
        ratios[generation] = compare(log, one, baseline, first, end, scratch);
    }
    one->ns_per_unit = median_time(log, one, 0, log->rounds, scratch);
    double units = total_of(log, one, 0, log->rounds).units;
    one->page_faults /= units;
    for (size_t i = 0; i < one->phases.count; i++)
        one->phases.items[i].value /= units;
    if (one == baseline)
        one->verdict = VERDICT_BASELINE;
    else
        stats_judge(one, ratios, run->generations, run->confidence);
}

void samples_conclude(const sample_log *log) {
    trial *run = log->run;
    size_t passing = 0;
    for (size_t i = 0; i < run->contender_count; i++)
        passing += run->contenders[i].gate == GATE_PASS;
    run->confidence = 1 - ERROR_RATE / (double)(max_size(passing, 2) - 1);
    double *scratch = calloc(log->rounds + 1, sizeof *scratch);
    CHECK(scratch);
    for (size_t i = 0; i < run->contender_count; i++)
        if (run->contenders[i].gate == GATE_PASS)
            conclude(log, &run->contenders[i], scratch);
    free(scratch);
}
