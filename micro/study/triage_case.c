// A variant of a case. Its count is the loop's iterations; a clause has none.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "os/progress.h"
#include "plan/replay.h"
#include "process/interrupt.h"
#include "result/read.h"
#include "study/triage.h"

enum { COUNT_GROWTH = 4, HANG_FACTOR = 30 };
static const uint64_t COUNT_MAX = UINT64_C(1) << 40;
static const double HANG_SECONDS_MIN = 1;

typedef struct {
    const char *stem, *baseline; // the variant's name without switches; and NULL if it is its own
    const char *clause;          // that attempts run, or NULL for the loop
    double timeout_seconds, longest_pass_seconds;
    bool by_digest; // a failure showed only against the baseline
} suspect;

static const char *name_at(const suspect *own, const triage_point *at) {
    const char *name = own->stem;
    for (size_t i = 0; i < at->switches.count; i++)
        name =
            text_format("%s:%s=%s", name, at->switches.items[i].name, at->switches.items[i].value);
    return name;
}

static status plan_at(plan *made, const triage *work, const char *names, const triage_point *at,
                      reason *why) {
    const suspect *own = work->context;
    text_list written = text_split(names, ',');
    variant_plan *variants = arena_alloc(written.count, sizeof *variants);
    plan_derive(made, &work->model, variants, written.count)->params = at->params;
    made->options.count = at->count;
    made->options.clause = own->clause;
    made->options.timeout_seconds = own->timeout_seconds;
    for (size_t i = 0; i < written.count; i++)
        if (variant_read(&variants[i], made->cases->declared, written.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return STATUS_OK;
}

static attempt run_as(triage *work, const char *names, const triage_point *at, bool *has_digest) {
    suspect *own = work->context;
    const json_t *variant;
    plan one;
    reason why;
    if (plan_at(&one, work, names, at, &why) != STATUS_OK)
        return (attempt){GATE_SKIPPED, text_format("%s", why.text), "", ""};
    uint64_t start = clock_wall_ns();
    attempt tried = triage_attempt(work, &one, &variant);
    if (tried.outcome == GATE_PASS)
        own->longest_pass_seconds =
            fmax(own->longest_pass_seconds, (double)(clock_wall_ns() - start) / 1e9);
    *has_digest = *get_text(variant, "digest");
    return tried;
}

static attempt run_baseline(triage *work, const triage_point *at) {
    return run_as(work, ((const suspect *)work->context)->baseline, at, &(bool){false});
}

// One that passes its own check must still give the baseline's digest.
static attempt run_suspect(triage *work, const triage_point *at) {
    suspect *own = work->context;
    bool has_digest = false;
    attempt tried = run_as(work, name_at(own, at), at, &has_digest);
    if (!has_digest || !own->baseline || own->clause)
        return tried;
    tried = run_as(work, text_format("%s,%s", own->baseline, name_at(own, at)), at, &has_digest);
    own->by_digest |= tried.outcome == GATE_FAIL && strstr(tried.reason, "the digest is");
    return tried;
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

static status list_switches(triage *work, const variant_plan *one, const text_list *variables,
                            reason *why) {
    if (triage_read_variables(work, variables, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < work->switch_count; i++)
        if (!variant_passes_on(one, work->switches[i].name))
            return FAIL(why, STATUS_BAD_INPUT,
                        "--env is for a library's variables; the switches that `assay list` shows "
                        "are all tried anyway");
    for (const setting *set = one->switches.items; set < one->switches.items + one->switches.count;
         set++) {
        bool is_new = !settings_get(&work->found.switches, set->name);
        if (settings_put(&work->found.switches, set->name, set->value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (is_new && variant_passes_on(one, set->name))
            work->switches[work->switch_count++] =
                (triage_switch){set->name, triage_opposites(set->value)};
    }
    for (const assay_option *option = one->declared ? one->declared->switches : NULL;
         option && option->name && work->switch_count < SETTINGS_MAX; option++) {
        const char *value = settings_get(&one->switches, option->name);
        work->switches[work->switch_count++] =
            (triage_switch){option->name, values_of(option), value ? value : option->fallback};
    }
    triage_drop_own_values(work);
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
static size_t search_clauses(triage *work, suspect *own, const clause_info **failing) {
    size_t passed = 0;
    work->found.count = 0;
    for (const clause_info *clause = work->model.cases->declared->clauses;
         clause && clause->name && !interrupted() && !work->refusal; clause++) {
        if (work->model.options.clause && strcmp(work->model.options.clause, clause->name) != 0)
            continue;
        own->clause = clause->name;
        attempt tried = run_suspect(work, &work->found);
        passed += tried.outcome == GATE_PASS;
        if (tried.outcome == GATE_FAIL || work->model.options.clause)
            work->failure = tried;
        if (tried.outcome == GATE_FAIL) {
            *failing = clause;
            break;
        }
    }
    return passed;
}

static status search(triage *work, reason *why) {
    (void)why;
    suspect *own = work->context;
    work->failure.ending = "";
    const clause_info *failing = NULL;
    text_list passed = {0};
    if (!work->model.options.clause) {
        search_counts(work, work->model.options.count);
        text_list_add(&passed,
                      text_format("%" PRIu64 " iterations of the loop", work->found.count));
    }
    if (work->failure.outcome == GATE_PASS && !work->model.options.count)
        text_list_add(
            &passed, text_format("%zu of the gate's clauses", search_clauses(work, own, &failing)));
    if (work->failure.outcome == GATE_PASS)
        work->failure.reason = text_join(&passed, " and ");
    // A shared clause reads no parameter.
    for (const assay_option *param = work->model.cases->declared->params;
         param && param->name && !(failing && failing->shared); param++)
        if (param->min != param->max)
            work->numbers[work->number_count++] = (triage_number){param->name, param->min};
    // Every further hang would cost the whole limit.
    if (strcmp(work->failure.ending, "hung") == 0 && own->timeout_seconds == 0 && !failing &&
        own->longest_pass_seconds > 0)
        own->timeout_seconds = fmax(HANG_SECONDS_MIN, HANG_FACTOR * own->longest_pass_seconds);
    return STATUS_OK;
}

static void describe(const triage *work, json_t *section) {
    const suspect *own = work->context;
    const char *name = name_at(own, &work->found);
    set_text(section, "of", text_format("%s: %s", case_title(case_entry(work->model.cases)), name));
    const char *names = own->by_digest ? text_format("%s,%s", own->baseline, name) : name;
    plan smallest;
    if (work->failure.outcome != GATE_FAIL ||
        plan_at(&smallest, work, names, &work->smallest, &(reason){""}) != STATUS_OK)
        return;
    const char *replay = replay_command(&smallest, smallest.cases, RUN_CHECK, names);
    set_text(section, "replay",
             own->clause ? text_format("%s --clause %s", replay, text_shell_word(own->clause))
                         : replay);
    set_text(section, "baseline_name", own->baseline);
    set_text(section, "unit", smallest.cases->declared->unit);
}

status triage_of_case(triage *work, const request *asked, const text_list *variables, reason *why) {
    if (plan_make(&work->model, asked, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const case_plan *only = work->model.cases;
    if (only->declared->is_suite)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s has no loop to shrink; `assay check` with --under runs one of its programs "
                    "in a debugger",
                    only->declared->name);
    if (work->model.case_count > 1)
        return FAIL(why, STATUS_BAD_INPUT,
                    "triage takes one case, such as %s, and one value for each parameter",
                    only->declared->name);
    const variant_plan *one = &only->variants[only->variant_count - 1];
    suspect *own = work->context = arena_alloc(1, sizeof *own);
    *own =
        (suspect){text_split(one->name, ':').items[0],
                  only->variant_count > 1 ? only->variants->name : only->declared->variants->name,
                  .timeout_seconds = asked->options.timeout_seconds};
    if (strcmp(own->baseline, one->name) == 0 ||
        variant_fits(only->declared, own->baseline) == FITS_NOT)
        own->baseline = NULL;
    work->find = search;
    work->describe = describe;
    work->run = run_suspect;
    work->run_baseline = own->baseline ? run_baseline : NULL;
    work->found.params = only->params;
    return list_switches(work, one, variables, why);
}
