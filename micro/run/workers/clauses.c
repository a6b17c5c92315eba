#include "run/workers/clauses.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/system/cgroup.h"
#include "os/cpus.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "run/workers/clause_files.h"
#include "run/workers/findings.h"

// How a clause went, apart from the variant's own report, since an advisory one must not end the
// race.
typedef struct clause_record {
    int64_t identity;
    const variant_plan *planned;
    gate_report report;
    const struct clause_record *earlier;
} clause_record;

typedef struct {
    const gate_report *known; // if it has been run before
    clause_record *record;    // otherwise, once it has begun
    variant_run apart;
    worker own;
} clause_run;

// One that is asked for by name is being tried again.
static bool is_shared(const worker_group *group, const clause_info *clause) {
    return clause->shared && !group->run->whole->options.clause;
}

static void begin_clause(clause_run *run, worker_group *group, variant_run *one, uint64_t number) {
    const clause_info *clause = &group->run->planned->declared->clauses[number];
    const clause_record *past =
        is_shared(group, clause) ? group->run->shared->workers->clauses : NULL;
    for (; past && !run->known; past = past->earlier)
        if (past->identity == clause->identity && past->planned->preload == one->planned->preload &&
            strcmp(past->planned->name, one->planned->name) == 0)
            run->known = &past->report;
    if (run->known || run->record)
        return;
    run->record = arena_alloc(1, sizeof *run->record);
    *run->record = (clause_record){clause->identity, one->planned};
    if (is_shared(group, clause) &&
        clause_recall(&run->record->report, group->run->shared, clause, one->planned)) {
        run->known = &run->record->report;
        return;
    }
    run->apart = *one;
    run->apart.gate = (gate_report){GATE_PASS};
    if (worker_start(&run->own, group, &run->apart, NULL))
        worker_send(&run->own, ORDER_CLAUSE, number);
}

static const gate_report *end_clause(clause_run *run, worker_group *group, variant_run *one,
                                     uint64_t number) {
    worker_cache *cache = group->run->shared->workers;
    const clause_info *clause = &group->run->planned->declared->clauses[number];
    if (!run->record)
        return run->known;
    run->record->earlier = cache->clauses;
    cache->clauses = run->record;
    if (run->known)
        return run->known;
    progress_step("gating %s: %s", one->planned->name, clause->name);
    variant_run *apart = &run->apart;
    apart->output = one->output ? one->output : apart->output;
    if (run->own.pid > 0 && worker_await(&run->own, ORDER_CLAUSE, number)) {
        findings_collect(&run->own, one);
        worker_retire(&run->own);
    }
    if (apart->gate.replay)
        apart->gate.replay =
            text_format("%s --clause %s", apart->gate.replay, text_shell_word(clause->name));
    one->output = apart->output;
    run->record->report = apart->gate;
    if (is_shared(group, clause))
        clause_keep(&run->record->report, group->run->shared, clause, one->planned);
    return &run->record->report;
}

// Those of our own cases that take seconds each, and so are left to `check`.
static bool is_long(const case_info *declared, const clause_info *clause) {
    return !declared->library && g_str_has_prefix(clause->name, "long-");
}

// The two that race threads need the cores to themselves.
static bool may_overlap(const case_info *declared, const clause_info *clause) {
    return clause->name && is_long(declared, clause) && strcmp(clause->name, "long-races") != 0 &&
           strcmp(clause->name, "long-forks") != 0;
}

// Begins that clause, and those after it that can run meanwhile. Each asks for its memory as if it
// were alone, so that takes enough for all of them.
static void begin_clauses(clause_run *runs, worker_group *group, variant_run *one, uint64_t first) {
    static const size_t BYTES_FOR_ALL = (size_t)10 << 30;
    const case_info *declared = group->run->planned->declared;
    const double cores = fmin((double)cpus_before_pinning(), cgroup_cpus(""));
    begin_clause(&runs[first], group, one, first);
    if (!may_overlap(declared, &declared->clauses[first]) || group->run->whole->options.clause ||
        runs[first].known || cores < 2 || memory_free_bytes() < BYTES_FOR_ALL)
        return;
    for (uint64_t next = first + 1; may_overlap(declared, &declared->clauses[next]); next++)
        begin_clause(&runs[next], group, one, next);
}

bool pass_clauses(worker_group *group, variant_run *one) {
    const run_options *options = &group->run->whole->options;
    const clause_info *clauses = group->run->planned->declared->clauses;
    gate_report *report = &one->gate;
    bool strict = options->kind == RUN_CHECK, runs_long = strict && !options->is_quick;
    size_t count = 0;
    while (clauses[count].name)
        count++;
    clause_run *runs = g_new0(clause_run, count + 1);
    for (uint64_t i = 0; options->count == 0 && clauses[i].name && !interrupted(); i++) {
        if (options->clause ? strcmp(options->clause, clauses[i].name) != 0
                            : !runs_long && is_long(group->run->planned->declared, &clauses[i]))
            continue;
        begin_clauses(runs, group, one, i);
        const gate_report *tried = end_clause(&runs[i], group, one, i);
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
    for (size_t i = 0; i < count; i++)
        worker_kill(&runs[i].own);
    g_free(runs);
    return report->outcome == GATE_PASS && !interrupted();
}
