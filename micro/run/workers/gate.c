#include "run/workers/gate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/numbers.h"
#include "base/system/cgroup.h"
#include "os/progress.h"
#include "plan/replay.h"
#include "process/interrupt.h"
#include "result/read.h"
#include "result/timeline.h"
#include "run/variables.h"
#include "run/workers/clause_files.h"

// The input is built by a worker with no preload and no variant, so that no variant can taint it
// or be blamed for it alone.
bool gate_prepare_input(worker_group *group, variant_run *asking) {
    worker_cache *cache = group->run->shared->workers;
    if (cache->input_is_ready || !group->run->planned->declared->has_prepare)
        return true;
    progress_step("building the input");
    variant_plan *plain = arena_alloc(1, sizeof *plain);
    plain->name = asking->planned->name;
    variant_run neutral = variant_begin(plain);
    worker own;
    cache->input_is_ready = worker_start(&own, group, &neutral, NULL) &&
                            worker_order(&own, ORDER_PREPARE, 0) && worker_retire(&own);
    if (neutral.gate.outcome != GATE_PASS) {
        asking->gate = neutral.gate;
        asking->output = neutral.output;
    }
    return cache->input_is_ready;
}

static void collect_findings(const worker *own, variant_run *one) {
    const mailbox *box = own->box;
    if (box->warning.text[0])
        text_list_add(&own->serves->gate.warnings, box->warning.text);
    if (box->has_digest)
        set_text(one->findings, "digest", text_format("%016" PRIx64, box->digest));
    for (size_t i = 0; i < min_size(box->variables_read.count, VARIABLES_MAX); i++)
        text_list_add_new(&one->variables_read, box->variables_read.names[i]);
    variant_note_peak(one, (double)box->peak_bytes);
    set_readings(one->findings, "facts", &box->facts);
    set_timeline(one->findings, &box->spans);
    for (size_t i = 0; i < CONTEXT_MAX && box->context[i].key[0]; i++)
        result_add_context(own->group->run->result, box->context[i].key, box->context[i].text);
    if (box->malloc_path[0] &&
        binary_open(&one->provider, box->malloc_path, &(reason){""}) != STATUS_OK)
        one->provider = NULL;
}

// How a clause went, apart from the variant's own report, since an advisory one must not end the
// race.
typedef struct clause_record {
    int64_t identity;
    const variant_plan *planned;
    gate_report report;
    const struct clause_record *earlier;
} clause_record;

static const gate_report *run_clause(worker_group *group, variant_run *one, uint64_t number) {
    worker_cache *cache = group->run->shared->workers;
    const clause_info *clause = &group->run->planned->declared->clauses[number];
    // One that is asked for by name is being tried again.
    bool shared = clause->shared && !group->run->whole->options.clause;
    for (const clause_record *past = cache->clauses; past && shared; past = past->earlier)
        if (past->identity == clause->identity && past->planned->preload == one->planned->preload &&
            strcmp(past->planned->name, one->planned->name) == 0)
            return &past->report;

    clause_record *record = arena_alloc(1, sizeof *record);
    *record = (clause_record){clause->identity, one->planned, .earlier = cache->clauses};
    cache->clauses = record;
    if (shared && clause_recall(&record->report, group->run->shared, clause, one->planned))
        return &record->report;

    progress_step("gating %s: %s", one->planned->name, clause->name);
    variant_run apart = *one;
    apart.gate = (gate_report){GATE_PASS};
    worker own;
    if (worker_start(&own, group, &apart, NULL) && worker_order(&own, ORDER_CLAUSE, number)) {
        collect_findings(&own, one);
        worker_retire(&own);
    }
    if (apart.gate.replay)
        apart.gate.replay =
            text_format("%s --clause %s", apart.gate.replay, text_shell_word(clause->name));
    one->output = apart.output;
    record->report = apart.gate;
    if (shared)
        clause_keep(&record->report, group->run->shared, clause, one->planned);
    return &record->report;
}

// Those of our own cases that take seconds each, and so are left to `check`.
static bool is_long(const case_info *declared, const clause_info *clause) {
    return !declared->library && g_str_has_prefix(clause->name, "long-");
}

// The first failure is the reason. `check` goes on through the rest, and lists them as warnings.
static bool pass_clauses(worker_group *group, variant_run *one) {
    const run_options *options = &group->run->whole->options;
    const clause_info *clauses = group->run->planned->declared->clauses;
    gate_report *report = &one->gate;
    bool strict = options->kind == RUN_CHECK, runs_long = strict && !options->is_quick;
    for (uint64_t i = 0; options->count == 0 && clauses[i].name && !interrupted(); i++) {
        if (options->clause ? strcmp(options->clause, clauses[i].name) != 0
                            : !runs_long && is_long(group->run->planned->declared, &clauses[i]))
            continue;
        const gate_report *tried = run_clause(group, one, i);
        text_list_extend(&report->warnings, &tried->warnings);
        if (tried->outcome == GATE_PASS)
            continue;
        // A clause that was asked for by name and could not run has shown nothing.
        bool binding =
            !clauses[i].advisory || options->clause || (strict && tried->outcome == GATE_FAIL);
        if (report->outcome == GATE_PASS && binding)
            *report = (gate_report){tried->outcome, tried->reason,     tried->replay,
                                    tried->ending,  tried->last_words, report->warnings};
        else
            text_list_add(&report->warnings, tried->outcome == GATE_FAIL
                                                 ? tried->reason
                                                 : text_format("clause '%s' was skipped: %s",
                                                               clauses[i].name, tried->reason));
        // What hung once would hang again, and each time costs the whole limit.
        bool hung = g_strcmp0(tried->ending, "hung") == 0;
        if (report->outcome != GATE_PASS && (!strict || hung || report->outcome == GATE_SKIPPED))
            break;
    }
    return report->outcome == GATE_PASS && !interrupted();
}

static void warn_of_shared_cores(const worker *own, variant_run *one) {
    const case_run *run = own->group->run;
    double allowed = fmin((double)run->cores, cgroup_cpus(""));
    text_list *warnings = &one->gate.warnings;
    if ((double)run->cores_wanted > fmax(allowed, 1))
        text_list_add(warnings, text_format("its %zu threads share %g CPU%s, so they take turns",
                                            run->cores_wanted, allowed, allowed == 1 ? "" : "s"));
    else if (own->box->ran_threads && !one->uses_gpu && allowed <= 1)
        text_list_add(warnings, text_format("its threads share one CPU, so they take turns%s",
                                            run->cores_wanted == 1
                                                ? "; a case gets more with ASSAY_CORES or "
                                                  "ASSAY_ALL_CORES, or in Rust with all_cores()"
                                                : ""));
    else if (own->box->ran_threads && allowed < (double)run->cores)
        text_list_add(warnings, text_format("its threads share a quota of %g CPUs", allowed));
}

// Each variant has passed the case's own check, but that may be blind to what tells them apart.
static bool has_expected_output(worker_group *group, variant_run *one) {
    const case_run *run = group->run;
    const char *digest = get_text(one->findings, "digest");
    if (!*digest || run->planned->declared->flags & ASSAY_OUTPUTS_MAY_DIFFER)
        return true;
    if (!group->expected_of) {
        group->expected_of = one->planned->name;
        group->expected_digest = text_format("%s", digest);
    }
    if (strcmp(digest, group->expected_digest) == 0)
        return true;
    variant_dismiss(
        group, one, GATE_FAIL,
        text_format("its output differs from that of '%s': the digest is %s, not %s (if "
                    "it may, give the case ASSAY_OUTPUTS_MAY_DIFFER)",
                    group->expected_of, digest, group->expected_digest));
    one->gate.replay = replay_command(run->whole, run->planned, RUN_CHECK,
                                      text_format("%s,%s", group->expected_of, one->planned->name));
    return false;
}

static bool pass_loop(worker *own, variant_run *one) {
    case_run *run = own->group->run;
    const run_options *options = &run->whole->options;
    progress_step("gating %s", one->planned->name);
    if (!worker_order(own, ORDER_SETUP, 0) ||
        !worker_order(own, ORDER_COUNT, options->count ? options->count : 1) ||
        !worker_order(own, ORDER_CHECK, 1))
        return false;
    collect_findings(own, one);
    variables_warn_of_unread(one);
    if (options->kind == RUN_TIME)
        warn_of_shared_cores(own, one);
    if (options->count > 0)
        set_integer(one->findings, "checked_units", (double)own->box->cost.units);
    if (own->box->cost.units == 0) {
        run->empty = true;
        text_list_add(&one->gate.warnings,
                      text_format("there is no %s to measure", run->planned->declared->unit));
    }
    return has_expected_output(own->group, one);
}

bool gate_variant(worker_group *group, variant_run *one, worker *lasting) {
    worker own;
    progress_step("gating %s", one->planned->name);
    // Opened first, so that a variant that must be skipped costs no input. Clauses come before the
    // loop because they can name a fault that would merely crash it.
    if (!worker_start(&own, group, one, NULL) || !gate_prepare_input(group, one) ||
        !pass_clauses(group, one) || group->run->whole->options.clause || !pass_loop(&own, one))
        worker_kill(&own);
    else if (lasting && one->uses_gpu)
        *lasting = own;
    else
        worker_retire(&own);
    return json_object_get(one->findings, "peak_bytes") != NULL;
}
