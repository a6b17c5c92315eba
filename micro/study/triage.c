#include "study/triage.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "os/files.h"
#include "os/places.h"
#include "os/progress.h"
#include "process/backtrace.h"
#include "process/interrupt.h"
#include "process/shell.h"
#include "result/read.h"
#include "worker/crash_log.h"

static const double SECONDS_FALLBACK = 20;
enum { SHRINKING_ROUNDS = 3 };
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
static attempt run_until_it_fails(triage *work, attempt run(triage *, const triage_point *),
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
    triage_point *candidate = arena_alloc(1, sizeof *candidate);
    for (int64_t passing = least - 1, next = least; failing - passing > 1 && !interrupted();
         next = passing + (failing - passing) / 2) {
        if (clock_wall_ns() > deadline) {
            work->cut_short = true;
            return;
        }
        progress_step("shrinking %s from %" PRId64, name ? name : "the count", failing);
        *candidate = *at;
        put_number(candidate, name, next);
        attempt tried = run_until_it_fails(work, work->run, candidate);
        *(tried.outcome == GATE_FAIL ? &failing : &passing) = next;
        if (tried.outcome == GATE_FAIL) {
            *at = *candidate;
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
    triage_point *at = arena_alloc(1, sizeof *at);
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
    triage_point *at = arena_alloc(1, sizeof *at), *all_changed = arena_alloc(1, sizeof *at);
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
            gate_outcome outcome = run_until_it_fails(work, work->run, at).outcome;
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
        !any_matters && innocent > 1 &&
        run_until_it_fails(work, work->run, all_changed).outcome == GATE_PASS;
}

static void take_backtrace(triage *work) {
    const char *folder;
    if (scratch_folder(&folder, &(reason){""}) != STATUS_OK)
        return;
    const char *log = text_format("%s/stack", folder);
    progress_step("taking a backtrace");
    setenv(CRASH_LOG_VARIABLE, log, 1);
    attempt last = run_until_it_fails(work, work->run, &work->smallest);
    unsetenv(CRASH_LOG_VARIABLE);
    if (last.outcome == GATE_FAIL) {
        work->failure = last;
        work->backtrace = backtrace_read(log);
    }
    remove_folder(folder);
}

static void explain(triage *work) {
    count_repeats(work);
    work->smallest = work->found;
    shrink_count(work);
    triage_point *longer = arena_alloc(1, sizeof *longer);
    *longer = work->found;
    work->long_count = longer->count = max_size(work->found.count, LONGER * work->smallest.count);
    progress_step("trying the baseline");
    if (work->run_baseline)
        work->baseline = run_until_it_fails(work, work->run_baseline, longer);
    try_switches(work, longer);
    shrink_parameters(work);
    if (!interrupted())
        take_backtrace(work);
}

status triage_run(triage *work, workspace *shared, const run_listener *listener, reason *why) {
    double seconds =
        work->model.options.seconds > 0 ? work->model.options.seconds : SECONDS_FALLBACK;
    work->shrinking_seconds = seconds / SHRINKING_ROUNDS;
    work->searching_seconds = seconds / 10;
    work->shared = shared;
    progress_plan(1, 0);
    listener->starting(listener->context, plan_has_programs(&work->model)
                                              ? work->model.cases->variants->command
                                              : case_title(case_entry(work->model.cases)));
    status outcome = work->find(work, why);
    if (work->refusal)
        return FAIL(why, STATUS_BAD_INPUT, "%s", work->refusal);
    if (outcome == STATUS_OK && work->failure.outcome == GATE_FAIL && !interrupted())
        explain(work);
    progress_clear();
    if (outcome == STATUS_OK && !interrupted())
        run_tell(listener, shared, "triage", triage_section(work));
    return outcome;
}

attempt triage_attempt(triage *work, const plan *one, const json_t **variant) {
    json_t *result;
    reason why = {"it was interrupted"};
    status outcome = run_plan(&result, one, work->shared, NULL, &why);
    work->refusal = outcome == STATUS_OK ? NULL : text_format("%s", why.text);
    json_t *last = case_variant(result_case(result, 0), one->cases->variant_count - 1);
    *variant = last;
    return (attempt){variant_result_of(last)->gate,
                     last ? get_text(last, "reason") : text_format("%s", why.text),
                     get_text(last, "last_words"), get_text(last, "ending"),
                     (uint64_t)json_integer_value(json_object_get(last, "checked_units"))};
}

status triage_read_variables(triage *work, const text_list *variables, reason *why) {
    for (size_t i = 0; i < variables->count; i++) {
        char *name;
        const char *values;
        if (split_assignment(&name, &values, variables->items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (!shell_is_variable(name))
            return FAIL(why, STATUS_BAD_INPUT, "'%s' is not the name of an environment variable",
                        name);
        size_t count = work->found.switches.count;
        text_list list = text_split(values, ',');
        for (size_t at = 0; at < list.count; at++)
            if (settings_put(&work->found.switches, name, list.items[at], why) != STATUS_OK)
                return STATUS_BAD_INPUT;
        if (work->found.switches.count == count)
            return FAIL(why, STATUS_BAD_INPUT, "--env gives %s twice", name);
        work->switches[work->switch_count++] =
            (triage_switch){name, list.count > 1 ? list : triage_opposites(values)};
    }
    return STATUS_OK;
}

void triage_drop_own_values(triage *work) {
    const settings *own = &work->found.switches;
    for (triage_switch *one = work->switches; one < work->switches + work->switch_count; one++) {
        text_list others = {0};
        one->value = one->value ? one->value : text_format("%s", settings_get(own, one->name));
        for (size_t i = 0; i < one->others.count; i++)
            if (strcmp(one->others.items[i], one->value) != 0)
                text_list_add_new(&others, one->others.items[i]);
        one->others = others;
    }
}
