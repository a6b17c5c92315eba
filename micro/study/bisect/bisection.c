#include "study/bisect/bisection.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "os/progress.h"
#include "process/interrupt.h"
#include "process/pause.h"
#include "study/bisect/search.h"

// A confirmation shares the chance of a wrong verdict as if among so many comparisons.
enum { BISECTION_VERSION = 1, CONFIRMATION_COMPARISONS = 10, SUSPECTS_LISTED = 100 };
static const double RACE_SECONDS = 1;
// Unless the user chose a limit, a run hangs if it takes both this long and so many times GOOD's.
static const double HANG_SECONDS = 60, HANG_FACTOR = 200;

typedef struct {
    revisions *all;
    workspace *shared;
    const run_listener *listener;
    json_t *section;
    run_kind gate_kind;
    const char *expected_of, *expected_digest; // for a case; a workspace keeps a program's itself
    status outcome;
    reason *why;
} bisection;

static text_list path(void *context, const char *from, const char *to) {
    return repository_path(&((bisection *)context)->all->repo, from, to);
}

static text_list parents(void *context, const char *commit) {
    return repository_parents(&((bisection *)context)->all->repo, commit);
}

static const char *fork_of(void *context, const char *a, const char *b) {
    return repository_fork(&((bisection *)context)->all->repo, a, b);
}

static bool has_stopped(void *context) {
    return ((bisection *)context)->outcome != STATUS_OK || interrupted();
}

static void narrowed(size_t steps) {
    notify(text_format("%zu commits left, which is about %u more builds", steps,
                       g_bit_storage(steps - 1)));
}

static void save(const bisection *work) {
    run_tell(work->listener, work->shared, "bisection", json_incref(work->section));
}

// Gives its only case, or NULL if the work has stopped.
static case_plan *plan_for(bisection *work, plan *made, const char *const *commits, size_t count) {
    plan built;
    work->outcome = revisions_plan(work->all, &built, commits, count, work->why);
    if (has_stopped(work))
        return NULL;
    case_plan *only = plan_derive(made, &built, built.cases->variants, count);
    only->expected_of = work->expected_of;
    only->expected_digest = work->expected_digest;
    return only;
}

static json_t *run(bisection *work, const plan *planned, const run_listener *listener) {
    json_t *result;
    work->outcome = run_plan(&result, planned, work->shared, listener, work->why);
    return result_case(result, 0);
}

// Gives the case, or NULL if the work has stopped.
static json_t *gate(bisection *work, const char *const *commits, size_t count,
                    const run_listener *listener) {
    plan planned;
    case_plan *only = plan_for(work, &planned, commits, count);
    if (!only)
        return NULL;
    planned.options.kind = work->gate_kind;
    only->stage = "gate";
    return run(work, &planned, listener);
}

static const char *failure_of(const json_t *variant) {
    const char *words = g_strchomp(text_format("%s", get_text(variant, "last_words")));
    const char *line = strrchr(words, '\n');
    return text_format("%s%s%s", get_text(variant, "reason"), *words ? ": " : "",
                       line ? line + 1 : words);
}

static commit_state check(void *context, const char **failure, const char *commit) {
    bisection *work = context;
    save(work);
    const json_t *tried = case_variant(gate(work, &commit, 1, NULL), 0);
    if (has_text(tried, "gate", "pass"))
        return COMMIT_RIGHT;
    bool is_wrong = has_text(tried, "gate", "fail");
    *failure = tried ? failure_of(tried) : text_format("%s", work->why->text);
    work->outcome = work->outcome == STATUS_FAULT ? STATUS_OK : work->outcome;
    // Confirming a fault checks its commit many times over.
    static text_list told;
    if (!has_stopped(work) && text_list_add_new(&told, commit))
        notify(tried ? text_format("%s is %s: %s", commit_name(commit),
                                   is_wrong ? "wrong" : "skipped", *failure)
                     : *failure);
    return is_wrong ? COMMIT_WRONG : COMMIT_UNBUILT;
}

static const char *option_text(const char *name, const char *value) {
    return value ? text_format(" %s %s", name, text_shell_word(value)) : "";
}

// The options that say what to build and run, and how to judge it.
static const char *subject_text(const revision_subject *subject) {
    const program_options *programs = &subject->programs;
    const request *asked = &subject->asked;
    text_list parts = {0};
    const char *named[][2] = {
        {"--build", programs->build},   {"--prepare", programs->prepare},
        {"--check", programs->check},   {"--input", programs->input},
        {"--case", asked->pattern},     {"--phase-unit", programs->phase_unit},
        {"--library", subject->library}};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        text_list_add(&parts, option_text(named[i][0], named[i][1]));
    for (size_t i = 0; i < programs->phases.count; i++)
        text_list_add(&parts, option_text("--phase", programs->phases.items[i]));
    for (size_t i = 0; i < asked->sets.count; i++)
        text_list_add(&parts, option_text("--set", asked->sets.items[i]));
    if (subject->library)
        text_list_add(&parts, text_format(" --seed %" PRIu64, asked->options.seed));
    return text_join(&parts, "");
}

// The command that races the two again.
static const char *repeat_of(const revisions *all, const char *before, const char *after) {
    const revision_subject *subject = &all->subject;
    const char *program = text_shell_word(subject->asked.options.program);
    if (subject->library)
        return text_format("%s bisect %s %s%s", program, commit_name(before), commit_name(after),
                           subject_text(subject));
    return text_format("%s cmd %s --against %s..%s%s", program, text_shell_word(subject->command),
                       commit_name(before), commit_name(after), subject_text(subject));
}

static const char *stage_of(const char *before, const char *after, race_purpose purpose) {
    return text_format("%s..%s%s", commit_name(before), commit_name(after),
                       purpose == RACE_TO_CONFIRM ? ", confirmation" : "");
}

static bool race(void *context, interval *ratio, const char *before, const char *after, int effort,
                 race_purpose purpose) {
    bisection *work = context;
    plan planned;
    save(work);
    case_plan *only = plan_for(work, &planned, (const char *[]){before, after}, 2);
    if (!only) {
        work->outcome = work->outcome == STATUS_FAULT ? STATUS_OK : work->outcome;
        return false;
    }
    run_options *options = &planned.options;
    options->seconds = effort * (options->seconds > 0 ? options->seconds : RACE_SECONDS);
    options->line = repeat_of(work->all, before, after);
    options->needs_verdict = options->profile = purpose == RACE_TO_CONFIRM;
    options->is_rough = purpose == RACE_TO_STEER;
    planned.comparisons = purpose == RACE_TO_CONFIRM ? CONFIRMATION_COMPARISONS : 0;
    only->stage = stage_of(before, after, purpose);
    if (!get_interval(ratio, case_variant(run(work, &planned, work->listener), 1), "ratio"))
        return false;
    notify(text_format("%s: %+.1f%% [%+.1f%%, %+.1f%%]", only->stage, 100 * (ratio->value - 1),
                       100 * (ratio->low - 1), 100 * (ratio->high - 1)));
    return true;
}

// Sets what all later commits are held to. Gives a hash of all that their answers depend on, or
// NULL if the work has stopped.
static const char *learn_from_good(bisection *work, const char *good) {
    const char *twice[] = {good, good}; // to see that its output repeats
    plan built;
    if (!plan_for(work, &built, twice, 1))
        return NULL;
    uint64_t start = pause_clock_ns();
    const json_t *entry = gate(work, twice, 2, NULL);
    // An allocator may break a clause that a timed run would only warn of.
    if (work->all->subject.library && case_has_failure(entry)) {
        work->gate_kind = RUN_PROBES;
        entry = gate(work, twice, 2, NULL);
    }
    FOR_EACH (variant, entry, "variants") {
        if (has_text(variant, "gate", "pass") || has_stopped(work))
            continue;
        work->outcome =
            FAIL(work->why, STATUS_BAD_INPUT, "it does not pass at GOOD, %s: %s%s",
                 commit_name(good), failure_of(variant),
                 has_text(variant, "ending", "status 127")
                     ? "; it runs in a fresh checkout, which has only what --build makes"
                     : "");
    }
    if (has_stopped(work))
        return NULL;
    const revision_subject *subject = &work->all->subject;
    const run_options *asked = &subject->asked.options;
    const char *digest = get_text(case_variant(entry, 0), "digest");
    if (subject->command && asked->timeout_seconds == 0)
        work->all->model.options.timeout_seconds =
            ceil(fmax(HANG_SECONDS, HANG_FACTOR * pause_seconds_since(start) / 2));
    if (subject->library && *digest) {
        work->expected_of = commit_name(good);
        work->expected_digest = digest;
    }
    return text_sha256(text_format(
        "%s\n%s\n%s\n%g %s %s %s", work->all->repo.within, subject->command ? subject->command : "",
        subject_text(subject), asked->timeout_seconds,
        get_text(json_object_get(workspace_result(work->shared), "context"), "cpu"),
        get_text(entry, "input_sha256"), digest));
}

static status resume(bisection *work, const json_t *earlier) {
    const json_t *section = json_object_get(earlier, "bisection");
    if (get_number(section, "version") > BISECTION_VERSION)
        return FAIL(work->why, STATUS_BAD_INPUT, "the interrupted run was of a newer assay");
    static const char *const keys[] = {"good", "bad", "key"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!has_text(section, keys[i], get_text(work->section, keys[i])))
            return FAIL(work->why, STATUS_BAD_INPUT,
                        "the earlier run had other commits, commands, output or another machine, "
                        "so none of it can be kept; leave out --resume to start again");
    json_t *part = workspace_result(work->shared), *steps = json_object_get(section, "steps");
    json_array_extend(json_member(work->section, "steps", json_array), steps);
    FOR_EACH (entry, earlier, "cases")
        if (!has_text(entry, "stage", "gate"))
            json_array_append(json_object_get(part, "cases"), entry);
    json_object_set(part, "bisection", work->section);
    notify(text_format("keeping %zu steps", json_array_size(steps)));
    work->listener->finished(work->listener->context, part);
    return STATUS_OK;
}

static void describe_findings(const bisection *work) {
    const repository *repo = &work->all->repo;
    FOR_EACH (finding, work->section, "findings") {
        const char *commit = get_text(finding, "commit"), *before = get_text(finding, "against");
        set_text(finding, "subject", repository_describe(repo, commit, "%s"));
        set_text(finding, "date", repository_describe(repo, commit, "%as"));
        set_flag(finding, "merge", repository_parents(repo, commit).count > 1);
        set_text(finding, "stage", stage_of(before, commit, RACE_TO_CONFIRM));
        set_text(finding, "repeat", repeat_of(work->all, before, commit));
        if (!json_object_get(finding, "doubt"))
            continue;
        text_list suspects = repository_between(repo, before, commit);
        set_integer(finding, "suspect_count", (double)suspects.count);
        suspects.count = MIN(suspects.count, SUSPECTS_LISTED);
        set_texts(finding, "suspects", &suspects);
    }
}

// A release's tag is often on a branch of its own.
static status find_ends(const repository *repo, const char **ends, const char *good,
                        const char *bad, reason *why) {
    if (repository_resolve(repo, &ends[0], good, why) != STATUS_OK ||
        repository_resolve(repo, &ends[1], bad, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const char *fork = repository_fork(repo, ends[0], ends[1]);
    if (!fork)
        return FAIL(why, STATUS_BAD_INPUT,
                    "'%s' and '%s' have no common ancestor; is the clone shallow?", good, bad);
    if (strcmp(fork, ends[1]) == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "GOOD must be an earlier commit than BAD, and '%s' is %s", good,
                    text_format(strcmp(fork, ends[0]) ? "later than '%s'" : "'%s'", bad));
    if (strcmp(fork, ends[0]) != 0)
        notify(text_format("'%s' is not in the history of '%s', so GOOD is %s, where they part",
                           good, bad, commit_name(fork)));
    ends[0] = fork;
    return STATUS_OK;
}

status bisection_run(revisions *all, const char *good, const char *bad, const json_t *earlier,
                     workspace *shared, const run_listener *listener, reason *why) {
    const char *ends[2];
    if (find_ends(&all->repo, ends, good, bad, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    json_t *section = json_own(
        json_pack("{si ss ss sI}", "version", BISECTION_VERSION, "good", ends[0], "bad", ends[1],
                  "commits", (json_int_t)repository_between(&all->repo, ends[0], ends[1]).count));
    bisection work = {all, shared, listener, section, RUN_CHECK, .why = why};
    set_text(section, "key", learn_from_good(&work, ends[0]));
    if (!has_stopped(&work) && json_object_get(earlier, "bisection"))
        work.outcome = resume(&work, earlier);
    const json_t *last =
        has_stopped(&work) ? NULL : case_variant(gate(&work, ends, 2, listener), 1);
    if (has_text(last, "gate", "skipped"))
        return FAIL(why, STATUS_BAD_INPUT, "it is skipped at BAD: %s", failure_of(last));
    // The long clauses are worth their time at every commit only in a search for a fault.
    all->model.options.is_quick = has_text(last, "gate", "pass");
    if (!has_stopped(&work)) {
        bisect_search(section,
                      &(history){path, parents, fork_of, check, race, has_stopped, narrowed, &work},
                      ends[0], ends[1], all->model.options.margin);
        describe_findings(&work);
        save(&work);
        run_tell(listener, shared, "guilty", bisect_guilty(section));
    }
    return work.outcome == STATUS_OK ? STATUS_OK : STATUS_BAD_INPUT;
}
