// A variant of a case. Its count is the loop's iterations; a clause has none.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "cli/triage/suspect.h"
#include "harness/contender.h"
#include "harness/gate.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "harness/replay.h"
#include "report/table.h"

enum { COUNT_GROWTH = 4, HANG_FACTOR = 30 };
static const uint64_t COUNT_MAX = UINT64_C(1) << 40;
static const double HANG_SECONDS_MIN = 1;

typedef struct {
    const request *given;
    request asked; // of each attempt
    trial model;
    const char *stem, *baseline; // the variant's name without switches; and NULL if it is its own
    const char *refusal;         // of the last attempt's input
    double longest_pass_seconds;
    const contender *last; // of the last attempt
    bool by_digest;        // a failure showed only against the baseline
} suspect;

static const char *name_at(const suspect *own, const triage_point *at) {
    const char *name = own->stem;
    for (size_t i = 0; i < at->switches.count; i++)
        name =
            text_format("%s:%s=%s", name, at->switches.items[i].name, at->switches.items[i].value);
    return name;
}

static attempt run_as(suspect *own, const char *name, const triage_point *at) {
    trial *run = keep(1, sizeof *run);
    contender *one = keep(1, sizeof *one);
    *run = own->model;
    run->params = at->params;
    run->contenders = one;
    run->contender_count = 1;
    own->asked.count = at->count;
    reason why;
    if (contender_read(one, run->declared, name, &why) != STATUS_OK)
        return (attempt){GATE_SKIPPED, .reason = text_format("%s", why.text)};
    uint64_t start = clock_wall_ns();
    conduct_trial(run, MEASURE_NOTHING, NULL);
    own->refusal = run->refused;
    own->last = one;
    if (one->gate == GATE_PASS)
        own->longest_pass_seconds =
            fmax(own->longest_pass_seconds, (double)(clock_wall_ns() - start) / 1e9);
    // A clause that could not run is only a warning to the gate.
    bool unrun = one->gate == GATE_PASS && one->warnings.count > 0 &&
                 strstr(one->warnings.items[0], "was skipped");
    return (attempt){run->refused || unrun ? GATE_SKIPPED : one->gate, one->hung,
                     unrun ? one->warnings.items[0] : one->reason, one->last_words,
                     one->gated_units};
}

static attempt run_baseline(triage *work, const triage_point *at) {
    suspect *own = work->context;
    return run_as(own, own->baseline, at);
}

// One that passes its own check must still give the baseline's digest.
static attempt run_suspect(triage *work, const triage_point *at) {
    suspect *own = work->context;
    attempt tried = run_as(own, name_at(own, at), at);
    const contender *one = own->last;
    if (tried.outcome != GATE_PASS || !one->has_digest || !own->baseline || own->asked.clause ||
        own->model.declared->flags & ASSAY_OUTPUTS_MAY_DIFFER ||
        run_baseline(work, at).outcome != GATE_PASS || !own->last->has_digest ||
        own->last->digest == one->digest)
        return tried;
    own->by_digest = true;
    return (attempt){GATE_FAIL,
                     .reason = digest_mismatch(one->digest, own->baseline, own->last->digest)};
}

static text_list values_of(const assay_option *option) {
    text_list values = option->words ? text_split(option->words, '|') : (text_list){0};
    // Both ends of a wide range are no use: the top of one is often slow or refused.
    if (option->min != option->max)
        text_list_add(&values, text_format("%" PRId64, option->min));
    if (option->max - option->min == 1)
        text_list_add(&values, text_format("%" PRId64, option->max));
    text_list_add(&values, option->fallback);
    return values;
}

static status list_switches(triage *work, const contender *one, const arguments *given,
                            reason *why) {
    if (triage_read_variables(work, given, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < work->switch_count; i++)
        if (!contender_passes_on(one, work->switches[i].name))
            return FAIL(why, STATUS_BAD_INPUT,
                        "--env is for a library's variables; the switches that `assay list` shows "
                        "are all tried anyway");
    for (const setting *set = one->switches.items; set < one->switches.items + one->switches.count;
         set++) {
        bool is_new = !settings_get(&work->found.switches, set->name);
        if (settings_put(&work->found.switches, set->name, set->value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (is_new && contender_passes_on(one, set->name))
            work->switches[work->switch_count++] =
                (triage_switch){set->name, triage_opposites(set->value)};
    }
    for (const assay_option *option = one->declared ? one->declared->switches : NULL;
         option && option->name && work->switch_count < SETTINGS_MAX; option++) {
        const char *value = settings_get(&one->switches, option->name);
        work->switches[work->switch_count++] =
            (triage_switch){option->name, values_of(option), value ? value : option->fallback};
    }
    triage_drop_own_values(work, &work->found.switches);
    return STATUS_OK;
}

// Each count is a fresh run from the start, since a case's check is called only once.
static void search_counts(triage *work, uint64_t only) {
    uint64_t deadline = clock_wall_ns() + (uint64_t)(1e9 * work->searching_seconds);
    for (work->found.count = only ? only : 1;; work->found.count *= COUNT_GROWTH) {
        progress_step("trying %" PRIu64 " iterations", work->found.count);
        uint64_t start = clock_wall_ns();
        work->failure = run_suspect(work, &work->found);
        uint64_t now = clock_wall_ns();
        if (only || work->failure.outcome != GATE_PASS || work->found.count >= COUNT_MAX ||
            now + (now - start) > deadline || interrupted())
            return;
    }
}

// Gives how many passed.
static size_t search_clauses(triage *work, suspect *own, const assay_clause **failing) {
    size_t passed = 0;
    work->found.count = 0;
    for (const assay_clause *clause = own->model.declared->clauses;
         clause && clause->name && !interrupted() && !own->refusal; clause++) {
        if (own->given->clause && strcmp(own->given->clause, clause->name) != 0)
            continue;
        own->asked.clause = clause->name;
        attempt tried = run_suspect(work, &work->found);
        passed += tried.outcome == GATE_PASS;
        if (tried.outcome == GATE_FAIL || own->given->clause)
            work->failure = tried;
        if (tried.outcome == GATE_FAIL) {
            *failing = clause;
            break;
        }
    }
    return passed;
}

static void search(triage *work, suspect *own) {
    const assay_clause *failing = NULL;
    text_list passed = {0};
    if (!own->given->clause) {
        search_counts(work, own->given->count);
        text_list_add(&passed,
                      text_format("%" PRIu64 " iterations of the loop", work->found.count));
    }
    if (work->failure.outcome == GATE_PASS && !own->given->count)
        text_list_add(
            &passed, text_format("%zu of the gate's clauses", search_clauses(work, own, &failing)));
    if (work->failure.outcome == GATE_PASS)
        work->failure.reason = text_join(&passed, " and ");
    // A shared clause reads no parameter.
    for (const assay_option *param = own->model.declared->params;
         param && param->name && !(failing && failing->shared); param++)
        if (param->min != param->max)
            work->numbers[work->number_count++] = (triage_number){param->name, param->min};
    // Every further hang would cost the whole limit.
    if (work->failure.hung && own->asked.timeout_seconds == 0 && !failing &&
        own->longest_pass_seconds > 0)
        own->asked.timeout_seconds =
            fmax(HANG_SECONDS_MIN, HANG_FACTOR * own->longest_pass_seconds);
}

status triage_find_in_case(triage *work, const arguments *given, reason *why) {
    plan made;
    if (plan_make(&made, &given->asked, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const trial *run = made.trials;
    if (made.count > 1)
        return FAIL(why, STATUS_BAD_INPUT,
                    "triage takes one case, such as %s, and one value for each parameter",
                    run->declared->name);
    const contender *one = &run->contenders[run->contender_count - 1];
    suspect *own = keep(1, sizeof *own);
    *own =
        (suspect){&given->asked, given->asked, *run, text_split(one->name, ':').items[0],
                  run->contender_count > 1 ? run->contenders->name : run->declared->variants->name};
    own->model.asked = &own->asked;
    if (strcmp(own->baseline, one->name) == 0 ||
        contender_fits(run->declared, own->baseline) == FITS_NOT)
        own->baseline = NULL;
    work->context = own;
    work->run = run_suspect;
    work->run_baseline = own->baseline ? run_baseline : NULL;
    work->found.params = run->params;
    if (list_switches(work, one, given, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    progress_next_trial(trial_title(run));
    search(work, own);
    return own->refusal ? FAIL(why, STATUS_BAD_INPUT, "%s", own->refusal) : STATUS_OK;
}

triage_words triage_describe_case(const triage *work) {
    suspect *own = work->context;
    const char *name = name_at(own, &work->found);
    triage_words words = {text_format("%s: %s", trial_title(&own->model), name), own->baseline,
                          own->model.declared->unit, "iterations"};
    own->model.params = work->smallest.params;
    own->asked.count = work->smallest.count;
    words.replay =
        replay_command(&own->model, "check",
                       own->by_digest ? text_format("%s,%s", own->baseline, name) : name, false);
    if (own->asked.clause)
        words.replay =
            text_format("%s --clause %s", words.replay, text_shell_word(own->asked.clause));
    return words;
}
