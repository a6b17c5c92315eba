#include "cli/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/cluster.h"
#include "cli/reports.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "report/cause.h"
#include "report/cluster.h"
#include "report/counts.h"
#include "report/profile.h"
#include "report/save.h"
#include "report/studies/ablation.h"
#include "report/studies/bisection.h"
#include "report/studies/calibration.h"
#include "report/studies/triage.h"
#include "report/summary/headline.h"
#include "report/summary/suite.h"
#include "report/table.h"
#include "run/checkout.h"
#include "run/resume.h"

// At once, so that a bad path costs no time. Earlier results stay until the new ones are complete.
static status claim_result_file(session *work, reason *why) {
    const char *path = given.json;
    if (!path || output_is_stream(path))
        return STATUS_OK;
    bool has_earlier = output_has_content(path);
    work->partial_path = has_earlier ? text_format("%s" PARTIAL_ENDING, path) : path;
    const output_file files[] = {{path, &results_format.kind},
                                 {work->partial_path, &results_format.kind}};
    status outcome = outputs_check(files, has_earlier ? 2 : 1, &given.inputs, why);
    output_watch(path);
    return outcome;
}

static status save_partial(session *work, reason *why) {
    status outcome = results_save(work->result, &results_format, work->partial_path, why);
    work->has_parts |= outcome == STATUS_OK;
    work->saved_at = outcome == STATUS_OK ? work->partial_path : work->saved_at;
    return outcome;
}

static void flush_output(session *work) {
    if (fflush(work->out) != 0 && errno != EPIPE)
        work->output_error = errno;
}

static void announce(void *context, const char *title) {
    (void)context;
    progress_next(title);
}

static void print_case(const session *work, const json_t *entry) {
    if (*get_text(entry, "stage") && !given.verbose) {
        table_print_troubles(work->out, entry);
    } else {
        table_print(work->out, entry, given.verbose);
        counts_print(work->out, entry);
        profile_print(work->out, entry);
        cause_print(work->out, entry);
    }
}

static void take_part(void *context, json_t *part) {
    session *work = context;
    reason why;
    if (work->keyed)
        set_text(result_case(part, 0), RESUME_KEY,
                 resume_key(work->keyed, &work->keyed->cases[work->keys_given++], work->result));
    result_merge(work->result, part);
    if (work->partial_path && save_partial(work, &why) != STATUS_OK)
        notify(text_format("%s; going on, and trying again later", why.text));
    FOR_EACH (entry, part, "cases")
        print_case(work, entry);
    flush_output(work);
}

static void print_warnings(const session *work) {
    FOR_EACH (warning, work->result, "warnings")
        notify(text_format("warning: %s", scalar_text(warning)));
}

static bool wants_output(void) {
    return given.json || given.reports.count > 0 || given.format;
}

status session_claim(session *work, reason *why) {
    *work = (session){.listener = {announce, take_part, work}, .out = stdout};
    if ((given.json && output_is_stdout(given.json)) || reports_use_stdout())
        work->out = stderr;
    return reports_check(false, why) == STATUS_OK ? claim_result_file(work, why) : STATUS_BAD_INPUT;
}

status session_open(session *work, const plan *first, reason *why) {
    if (session_claim(work, why) != STATUS_OK ||
        workspace_open(&work->shared, first, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    work->result = workspace_result(work->shared);
    if (wants_output())
        checkout_describe(json_object_get(work->result, "context"), first);
    print_warnings(work);
    return STATUS_OK;
}

void session_adopt(session *work, json_t *result, bool lacks_parts) {
    enum { TABLES_MAX = 100 };
    work->result = result;
    work->has_parts = true;
    work->lacks_parts = lacks_parts;
    print_warnings(work);
    bool is_brief = result_case(result, TABLES_MAX) && !given.verbose;
    FOR_EACH (entry, result, "cases") {
        if (!json_object_get(entry, "not_run") && (!is_brief || case_has_failure(entry)))
            print_case(work, entry);
    }
    if (result_case(result, 0) && !result_ablation(result, 0) &&
        (get_flag(result, "each_node") || is_brief))
        matrix_print(work->out, result);
}

// What a result comes to.
typedef struct {
    size_t gates[GATE_SKIPPED + 1];
    bool slower;
    bool compared, lost_library; // some variant has a ratio; a user's library was skipped
    bool measured; // something was timed or counted, or checked if that is all that was asked
    const char *counts_file; // of any variant, or NULL
} summary;

static summary summarise(const json_t *result) {
    summary all = {.measured = json_object_get(result, "calibration")};
    FOR_EACH (entry, result, "cases") {
        FOR_EACH (variant, json_object_get(entry, "not_run") ? NULL : entry, "variants") {
            gate_outcome gate = variant_result_of(variant)->gate;
            all.gates[gate]++;
            all.compared |= json_object_get(variant, "ratio") != NULL;
            all.lost_library |= gate == GATE_SKIPPED && strchr(get_text(variant, "name"), '/');
            all.slower |= has_text(variant, "verdict", "slower");
            all.measured |= gate == GATE_PASS &&
                            (given.asked.options.kind == RUN_CHECK || !get_flag(entry, "empty"));
            if (*get_text(variant, "counts_file"))
                all.counts_file = get_text(variant, "counts_file");
        }
    }
    const json_t *ablation = json_object_get(result, "ablation"),
                 *triage = json_object_get(result, "triage");
    // Combinations are expected to be slower; only AFTER's own verdict counts.
    if (ablation)
        all.slower = has_text(json_object_get(ablation, "after"), "verdict", "slower");
    all.gates[GATE_FAIL] += has_text(triage, "gate", "fail");
    all.measured |= has_text(triage, "gate", "pass");
    const json_t *fuzzing = json_object_get(result, "fuzzing");
    all.gates[GATE_FAIL] += json_array_size(json_object_get(fuzzing, "findings"));
    all.measured |= fuzzing != NULL;
    return all;
}

static void print_conclusions(const session *work, const summary *all) {
    static const struct {
        const char *key;
        void (*print)(FILE *out, const json_t *section);
    } sections[] = {
        {"fuzzing", fuzzing_print}, {"triage", triage_print}, {"calibration", calibration_print}};
    const json_t *context = json_object_get(work->result, "context");
    for (size_t i = 0; result_ablation(work->result, i); i++)
        ablation_print(work->out, result_ablation(work->result, i));
    FOR_EACH (entry, given.verbose ? NULL : work->result, "cases") {
        if (has_text(entry, "stage", "added")) {
            profile_print(work->out, entry);
            cause_print(work->out, entry);
        }
    }
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (json_object_get(work->result, sections[i].key))
            sections[i].print(work->out, json_object_get(work->result, sections[i].key));
    bisection_print(work->out, work->result);
    suite_print(work->out, work->result);
    if (all->counts_file)
        fprintf(work->out,
                "These are simulated counts, not time. Caches: %s (%s).\n"
                "Files for cg_annotate and KCachegrind are in %s\n",
                get_text(context, "simulated_model"), get_text(context, "simulated_caches"),
                text_printable(arena_own(g_path_get_dirname(all->counts_file), g_free)));
    if (result_case(work->result, 0) && !json_object_get(work->result, "bisection"))
        fprintf(work->out, "%s\n", gate_tally(work->result));
}

// A run that showed nothing is no replacement for one that did.
static status save_finally(session *work, bool refused, bool showed_something, reason *why) {
    const char *path = given.json;
    bool complete = !refused && !interrupted() && !work->lacks_parts;
    bool replaces = work->partial_path && work->partial_path != path;
    set_flag(work->result, "complete", complete);
    if (!path || (work->partial_path && !work->has_parts && (refused || replaces)))
        return STATUS_OK;
    if (replaces && !(complete && showed_something)) {
        notify(text_format("%s keeps its earlier results; what this run finished is in %s", path,
                           work->partial_path));
        return save_partial(work, why);
    }
    status outcome = results_save(work->result, &results_format, path, why);
    work->saved_at = outcome == STATUS_OK ? path : work->saved_at;
    if (outcome == STATUS_OK && replaces)
        unlink(work->partial_path);
    return outcome;
}

int session_close(session *work, status outcome, const reason *why) {
    if (work->shared)
        workspace_close(work->shared);
    if (outcome != STATUS_OK && !interrupted())
        notify(why->text);
    if (!work->result)
        return EXIT_USAGE;
    summary all = summarise(work->result);
    all.measured &= outcome == STATUS_OK;
    print_conclusions(work, &all);
    flush_output(work);
    reason unsaved;
    bool refused = outcome == STATUS_BAD_INPUT;
    bool showed_something = all.measured || all.gates[GATE_FAIL];
    if (save_finally(work, refused, showed_something, &unsaved) != STATUS_OK ||
        (showed_something && !refused && !interrupted() &&
         reports_write(work->result, "this run", &unsaved) != STATUS_OK))
        return complain(unsaved.text);
    if (work->output_error)
        return complain(text_format("cannot write the table: %s", strerror(work->output_error)));
    if (refused || all.gates[GATE_FAIL])
        return refused ? EXIT_USAGE : EXIT_FAILED;
    if (work->lacks_parts)
        return EXIT_USAGE;
    if (!all.measured && !interrupted())
        return complain(given.asked.options.kind == RUN_CHECK ? "nothing was checked"
                                                              : "nothing was measured");
    if (!given.asked.options.needs_verdict || interrupted())
        return EXIT_FINE;
    if (!all.slower && (all.lost_library || !all.compared))
        return complain(all.lost_library
                            ? "--fail-if-slower cannot judge a library that was skipped"
                            : "--fail-if-slower had no two variants to compare");
    return all.slower ? EXIT_SLOWER : EXIT_FINE;
}

static int run_under(const plan *whole) {
    reason why;
    if (wants_output())
        return complain("--under measures nothing, so it has no --json and no report");
    if (!plan_has_programs(whole) && (whole->case_count > 1 || whole->cases->variant_count > 1))
        return complain("--under runs one worker: name one case, one variant, and one value for "
                        "each parameter");
    return exit_status_of(run_attached(whole, given.under, &why), &why);
}

status session_earlier(const session *work, json_t **earlier, const char **found_at, reason *why) {
    *earlier = NULL;
    if (!work->partial_path)
        return FAIL(why, STATUS_BAD_INPUT, "--resume needs the --json FILE of the interrupted run");
    const char *path = output_has_content(work->partial_path) ? work->partial_path : given.json;
    *found_at = path;
    if (!output_has_content(path))
        return STATUS_OK;
    if (results_load(earlier, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    output_opened_meanwhile(); // which was only this
    json_own(*earlier);
    return STATUS_OK;
}

// Takes what an earlier run finished out of the plan, and into the result.
static status resume(session *work, plan *remaining, reason *why) {
    json_t *earlier;
    const char *path;
    status outcome = session_earlier(work, &earlier, &path, why);
    if (!earlier)
        return outcome;
    json_t *kept = resume_from(remaining, earlier, work->result);
    size_t count = json_array_size(json_object_get(kept, "cases")),
           had = json_array_size(json_object_get(earlier, "cases"));
    if (count == 0 && had > 0 && !get_flag(earlier, "complete"))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is of other options, files or another machine, so none of it can be kept; "
                    "leave out --resume to start again",
                    path);
    notify(text_format("keeping %zu of the %zu cases in %s", count, had, path));
    if (count > 0)
        take_part(work, kept);
    return STATUS_OK;
}

int session_run(const plan *whole, json_t **result) {
    if (given.under)
        return run_under(whole);
    session work;
    reason why;
    json_t *own = NULL;
    plan remaining = *whole;
    status outcome = session_open(&work, whole, &why);
    if (outcome == STATUS_OK && given.resume)
        outcome = resume(&work, &remaining, &why);
    double seconds = 0;
    for (size_t i = 0; i < remaining.case_count && whole->options.kind == RUN_TIME; i++)
        seconds += plan_seconds(whole, &remaining.cases[i]) / (double)remaining.case_count;
    progress_plan(remaining.case_count, seconds);
    work.keyed = work.partial_path && !plan_has_programs(whole) ? &remaining : NULL;
    if (outcome == STATUS_OK)
        outcome = run_plan(&own, &remaining, work.shared, &work.listener, &why);
    if (remaining.case_count < whole->case_count)
        resume_sort(work.result, whole);
    size_t finished = json_array_size(json_object_get(work.result, "cases"));
    if (finished < whole->case_count && (finished > 0 || outcome == STATUS_OK))
        fprintf(work.out, "Stopped after %zu of %zu cases.%s\n", finished, whole->case_count,
                finished > 0 && work.keyed && !result
                    ? " The same command with --resume goes on from there."
                    : "");
    if (result)
        *result = own;
    return session_close(&work, outcome, &why);
}

int session_run_cases(run_kind kind) {
    plan whole;
    reason why;
    given.asked.options.kind = kind;
    if (plan_make(&whole, &given.asked, &why) != STATUS_OK)
        return complain(why.text);
    return given.on ? cluster_run_plan(&whole, false) : session_run(&whole, NULL);
}
