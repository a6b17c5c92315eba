#include "cli/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "os/progress.h"
#include "process/interrupt.h"
#include "report/ablation.h"
#include "report/calibration.h"
#include "report/counts.h"
#include "report/save.h"
#include "report/table.h"
#include "report/triage.h"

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
    work->wrote_partial |= outcome == STATUS_OK;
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

static void take_part(void *context, json_t *part) {
    session *work = context;
    reason why;
    result_merge(work->result, part);
    if (work->partial_path && save_partial(work, &why) != STATUS_OK)
        notify(text_format("%s; going on, and trying again later", why.text));
    FOR_EACH (entry, part, "cases") {
        if (*get_text(entry, "stage") && !given.verbose) {
            table_print_troubles(work->out, entry);
        } else {
            table_print(work->out, entry, given.verbose);
            counts_print(work->out, entry);
        }
    }
    flush_output(work);
}

status session_open(session *work, const plan *first, reason *why) {
    *work = (session){.listener = {announce, take_part, work},
                      .out = given.json && output_is_stdout(given.json) ? stderr : stdout};
    if (claim_result_file(work, why) != STATUS_OK ||
        workspace_open(&work->shared, first, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    work->result = workspace_result(work->shared);
    FOR_EACH (warning, work->result, "warnings")
        notify(text_format("warning: %s", scalar_text(warning)));
    return STATUS_OK;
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
        FOR_EACH (variant, entry, "variants") {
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
    return all;
}

static void print_conclusions(const session *work, const summary *all) {
    static const struct {
        const char *key;
        void (*print)(FILE *out, const json_t *section);
    } sections[] = {
        {"ablation", ablation_print}, {"triage", triage_print}, {"calibration", calibration_print}};
    const json_t *context = json_object_get(work->result, "context");
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (json_object_get(work->result, sections[i].key))
            sections[i].print(work->out, json_object_get(work->result, sections[i].key));
    if (all->counts_file)
        fprintf(work->out,
                "These are simulated counts, not time. Caches: %s (%s).\n"
                "Files for cg_annotate and KCachegrind are in %s\n",
                get_text(context, "simulated_model"), get_text(context, "simulated_caches"),
                text_printable(arena_own(g_path_get_dirname(all->counts_file), g_free)));
    if (result_case(work->result, 0))
        fprintf(work->out, "Gate: %zu passed, %zu failed, %zu skipped\n", all->gates[GATE_PASS],
                all->gates[GATE_FAIL], all->gates[GATE_SKIPPED]);
}

// A run that showed nothing is no replacement for one that did.
static status save_finally(session *work, bool refused, bool showed_something, reason *why) {
    const char *path = given.json;
    bool complete = !refused && !interrupted();
    bool replaces = work->partial_path && work->partial_path != path;
    set_flag(work->result, "complete", complete);
    if (!path || (work->partial_path && !work->wrote_partial && (refused || replaces)))
        return STATUS_OK;
    if (replaces && !(complete && showed_something)) {
        notify(text_format("%s keeps its earlier results; what this run finished is in %s", path,
                           work->partial_path));
        return save_partial(work, why);
    }
    status outcome = results_save(work->result, &results_format, path, why);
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
    if (save_finally(work, refused, all.measured || all.gates[GATE_FAIL], &unsaved) != STATUS_OK)
        return complain(unsaved.text);
    if (work->output_error)
        return complain(text_format("cannot write the table: %s", strerror(work->output_error)));
    if (refused || all.gates[GATE_FAIL])
        return refused ? EXIT_USAGE : EXIT_FAILED;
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
    if (given.json)
        return complain("--under measures nothing, so it has no --json");
    if (!plan_has_programs(whole) && (whole->case_count > 1 || whole->cases->variant_count > 1))
        return complain("--under runs one worker: name one case, one variant, and one value for "
                        "each parameter");
    return exit_status_of(run_attached(whole, given.under, &why), &why);
}

int session_run(const plan *whole, json_t **result) {
    if (given.under)
        return run_under(whole);
    session work;
    reason why;
    json_t *own = NULL;
    double seconds = 0;
    for (size_t i = 0; i < whole->case_count && whole->options.kind == RUN_TIME; i++)
        seconds += plan_seconds(whole, &whole->cases[i]);
    progress_plan(whole->case_count, seconds / (double)whole->case_count);
    status outcome = session_open(&work, whole, &why);
    if (outcome == STATUS_OK)
        outcome = run_plan(&own, whole, work.shared, &work.listener, &why);
    size_t finished = json_array_size(json_object_get(own, "cases"));
    if (finished < whole->case_count && (finished > 0 || outcome == STATUS_OK))
        fprintf(work.out, "Stopped after %zu of %zu cases.\n", finished, whole->case_count);
    if (result)
        *result = own;
    return session_close(&work, outcome, &why);
}

int session_run_cases(run_kind kind) {
    plan whole;
    reason why;
    given.asked.options.kind = kind;
    return plan_make(&whole, &given.asked, &why) == STATUS_OK ? session_run(&whole, NULL)
                                                              : complain(why.text);
}
