#include "harness/triage.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "harness/backtrace.h"
#include "harness/crash_log.h"
#include "harness/interrupt.h"
#include "harness/progress.h"

enum { RUNS_MIN = 2, RUNS_IF_SURE = 5, RUNS_MAX = 20, TRIES_MAX = 12 };
// A switch that only puts the failure off must not be blamed for it.
enum { LONGER = 4 };
// The chance that a point which can fail is taken for one that passes.
static const double MISS_CHANCE = 0.01;

static uint64_t deadline_after(double seconds) {
    return clock_wall_ns() + (uint64_t)(1e9 * seconds);
}

text_list triage_opposites(const char *value) {
    static const char *const pairs[][2] = {{"on", "off"}, {"true", "false"}, {"yes", "no"}};
    text_list others = {0};
    int64_t number;
    if (option_number(&number, value))
        text_list_add(&others, number == 0 ? "1" : "0");
    for (size_t i = 0; i < 2 * COUNT_OF(pairs); i++)
        if (strcasecmp(value, pairs[i / 2][i % 2]) == 0)
            text_list_add(&others, pairs[i / 2][1 - i % 2]);
    return others;
}

static void count_repeats(triage *work) {
    uint64_t deadline = deadline_after(work->shrinking_seconds / 2);
    work->runs = work->failures = 1;
    while (work->runs < (work->failures == work->runs ? RUNS_IF_SURE : RUNS_MAX) &&
           (work->runs < RUNS_MIN || clock_wall_ns() < deadline) && !interrupted()) {
        progress_step("repeating it");
        work->failures += work->run(work, &work->found).outcome == GATE_FAIL;
        work->runs++;
    }
}

// A failure that comes and goes gets as many tries as make a miss unlikely.
static attempt insist(triage *work, attempt run(triage *, const triage_point *),
                      const triage_point *at) {
    double tries = work->failures == work->runs
                       ? 1
                       : log(MISS_CHANCE) / log(1 - (double)work->failures / work->runs);
    attempt last = run(work, at);
    for (int i = 1; i < tries && i < TRIES_MAX && last.outcome == GATE_PASS && !interrupted(); i++)
        last = run(work, at);
    return last;
}

static void put_number(triage_point *at, const char *name, int64_t value) {
    reason ignored;
    if (name)
        settings_put(&at->params, name, text_format("%" PRId64, value), &ignored);
    else
        at->count = (uint64_t)value;
}

// Lowers a parameter, or with no name the count, to the least that fails. That is often the very
// least, so it is tried first.
static void shrink(triage *work, triage_point *at, const char *name, int64_t least, int64_t failing,
                   uint64_t deadline) {
    triage_point *trial_point = keep(1, sizeof *trial_point);
    for (int64_t passing = least - 1, next = least; failing - passing > 1 && !interrupted();
         next = passing + (failing - passing) / 2) {
        if (clock_wall_ns() > deadline) {
            work->cut_short = true;
            return;
        }
        progress_step("shrinking %s from %" PRId64, name ? name : "the count", failing);
        *trial_point = *at;
        put_number(trial_point, name, next);
        attempt tried = insist(work, work->run, trial_point);
        *(tried.outcome == GATE_FAIL ? &failing : &passing) = next;
        if (tried.outcome == GATE_FAIL) {
            *at = *trial_point;
            work->failure = tried;
        }
        if (!name && tried.outcome != GATE_FAIL)
            work->units_passed = tried.units;
    }
}

static void shrink_count(triage *work) {
    work->units_passed = 0;
    if (work->smallest.count > 0)
        shrink(work, &work->smallest, NULL, 1, (int64_t)work->smallest.count,
               deadline_after(work->shrinking_seconds));
}

// At the long count, since a smaller parameter may need more of it.
static void shrink_parameters(triage *work) {
    triage_point *at = keep(1, sizeof *at);
    *at = work->smallest;
    at->count = work->long_count;
    uint64_t deadline = deadline_after(work->shrinking_seconds);
    // Twice, since one parameter may bound another.
    for (size_t i = 0; i < 2 * work->number_count; i++) {
        const triage_number *number = &work->numbers[i % work->number_count];
        int64_t value;
        if (option_number(&value, settings_get(&at->params, number->name)))
            shrink(work, at, number->name, number->least, value, deadline);
    }
    bool shrunk = false;
    for (size_t i = 0; i < at->params.count; i++)
        shrunk |= strcmp(at->params.items[i].value, work->smallest.params.items[i].value) != 0;
    if (shrunk) {
        work->smallest = *at;
        shrink_count(work);
    }
}

static void try_switches(triage *work, const triage_point *from) {
    triage_point *at = keep(1, sizeof *at), *all_changed = keep(1, sizeof *at);
    *all_changed = *from;
    size_t innocent = 0;
    bool any_matters = false;
    reason ignored;
    for (triage_switch *one = work->switches; one < work->switches + work->switch_count; one++) {
        for (size_t i = 0; i < one->others.count && !interrupted(); i++) {
            const char *value = one->others.items[i];
            progress_step("trying %s=%s", one->name, value);
            *at = *from;
            settings_put(&at->switches, one->name, value, &ignored);
            gate_outcome outcome = insist(work, work->run, at).outcome;
            if (outcome != GATE_SKIPPED)
                text_list_add(outcome == GATE_PASS ? &one->passing : &one->failing, value);
        }
        any_matters |= one->passing.count > 0;
        innocent += one->failing.count > 0;
        if (one->failing.count > 0)
            settings_put(&all_changed->switches, one->name, one->failing.items[0], &ignored);
    }
    // Where each of two switches is enough to cause it, changing one clears neither.
    work->passes_with_all_changed =
        !any_matters && innocent > 1 && insist(work, work->run, all_changed).outcome == GATE_PASS;
}

static void take_backtrace(triage *work) {
    const char *log = text_format("%s/stack", work->folder);
    progress_step("taking a backtrace");
    setenv(CRASH_LOG_VARIABLE, log, 1);
    attempt last = insist(work, work->run, &work->smallest);
    unsetenv(CRASH_LOG_VARIABLE);
    if (last.outcome == GATE_FAIL) {
        work->failure = last;
        work->backtrace = backtrace_read(log, work->folder);
    }
}

void triage_conduct(triage *work) {
    count_repeats(work);
    work->smallest = work->found;
    shrink_count(work);
    triage_point *longer = keep(1, sizeof *longer);
    *longer = work->found;
    work->long_count = longer->count = max_size(work->found.count, LONGER * work->smallest.count);
    progress_step("trying the baseline");
    if (work->run_baseline)
        work->baseline = insist(work, work->run_baseline, longer);
    try_switches(work, longer);
    shrink_parameters(work);
    if (!interrupted())
        take_backtrace(work);
}
