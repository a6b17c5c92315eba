#include "harness/gate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/cgroup.h"
#include "base/numbers.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "harness/replay.h"
#include "harness/variables.h"

// The input is built by a worker with no preload and no variant, so that no variant can taint it
// or be blamed for it alone.
bool gate_prepare_input(crew *team, contender *asking) {
    if (team->input->prepared || !team->run->declared->prepare)
        return true;
    progress_step("building the input");
    contender *neutral = keep(1, sizeof *neutral);
    neutral->name = asking->name;
    worker hand;
    team->input->prepared = worker_start(&hand, team, neutral, NULL) &&
                            worker_order(&hand, ORDER_PREPARE, 0) && worker_retire(&hand);
    if (neutral->gate != GATE_PASS) {
        crew_dismiss(team, asking, neutral->gate, neutral->reason);
        asking->output = neutral->output;
        asking->last_words = neutral->last_words;
    }
    return team->input->prepared;
}

static void collect_findings(const worker *hand, contender *one) {
    const mailbox *box = hand->box;
    reason ignored;
    if (box->warning.text[0])
        text_list_add(&hand->serves->warnings, box->warning.text);
    if (box->has_digest) {
        one->has_digest = true;
        one->digest = box->digest;
    }
    for (size_t i = 0; i < min_size(box->variables_read.count, VARIABLES_MAX); i++)
        text_list_add_new(&one->variables_read, box->variables_read.names[i]);
    if (box->peak_bytes) {
        one->peak_from_case = true;
        one->peak_bytes = (double)box->peak_bytes;
    }
    for (size_t i = 0; i < box->facts.count; i++) {
        double *fact = figures_at(&one->facts, box->facts.items[i].name);
        if (fact)
            *fact = box->facts.items[i].value;
    }
    for (size_t i = 0; i < CONTEXT_MAX && box->context[i].key[0]; i++) {
        text_list_add(&hand->team->run->context, box->context[i].key);
        text_list_add(&hand->team->run->context, box->context[i].text);
    }
    if (box->malloc_path[0] &&
        binary_open(&one->malloc_provider, box->malloc_path, &ignored) != STATUS_OK)
        one->malloc_provider = NULL;
}

// How a clause went, in a contender of its own, since an advisory one must not end the race.
typedef struct clause_record {
    const assay_clause *clause;
    contender stand_in;
    const struct clause_record *earlier;
} clause_record;

static const contender *run_clause(crew *team, contender *one, uint64_t number) {
    static const clause_record *remembered;
    const assay_clause *clause = &team->run->declared->clauses[number];
    // One that is asked for by name is being tried again.
    bool shared = clause->shared && !team->run->asked->clause;
    for (const clause_record *past = remembered; past && shared; past = past->earlier)
        if (past->clause->check == clause->check && past->stand_in.preload == one->preload &&
            past->stand_in.declared == one->declared && strcmp(past->stand_in.name, one->name) == 0)
            return &past->stand_in;

    progress_step("gating %s: %s", one->name, clause->name);
    clause_record *record = keep(1, sizeof *record);
    *record = (clause_record){clause, *one, remembered};
    record->stand_in.gate = GATE_PASS;
    record->stand_in.warnings = (text_list){0};
    worker hand;
    if (worker_start(&hand, team, &record->stand_in, NULL) &&
        worker_order(&hand, ORDER_CLAUSE, number)) {
        collect_findings(&hand, one);
        worker_retire(&hand);
    }
    if (record->stand_in.replay)
        record->stand_in.replay =
            text_format("%s --clause %s", record->stand_in.replay, text_shell_word(clause->name));
    one->output = record->stand_in.output;
    remembered = record;
    return &record->stand_in;
}

// The first failure is the reason. `check` goes on through the rest, and lists them as warnings.
static bool pass_clauses(crew *team, contender *one) {
    const assay_clause *clauses = team->run->declared->clauses;
    const char *only = team->run->asked->clause;
    if (team->run->asked->count > 0)
        return true;
    for (uint64_t i = 0; clauses && clauses[i].name && !interrupted(); i++) {
        if (only && strcmp(only, clauses[i].name) != 0)
            continue;
        const contender *tried = run_clause(team, one, i);
        if (tried->warnings.count > 0)
            text_list_add(&one->warnings, tried->warnings.items[0]);
        if (tried->gate == GATE_PASS)
            continue;
        bool binding = !clauses[i].advisory || (team->strict && tried->gate == GATE_FAIL);
        if (one->gate == GATE_PASS && binding) {
            one->gate = tried->gate;
            one->reason = tried->reason;
            one->replay = tried->replay;
            one->last_words = tried->last_words;
            one->hung = tried->hung;
        } else {
            text_list_add(&one->warnings, tried->gate == GATE_FAIL
                                              ? tried->reason
                                              : text_format("clause '%s' was skipped: %s",
                                                            clauses[i].name, tried->reason));
        }
        // What hung once would hang again, and each time costs the whole limit.
        if (one->gate != GATE_PASS && (!team->strict || tried->hung || one->gate == GATE_SKIPPED))
            break;
    }
    return one->gate == GATE_PASS && !interrupted();
}

static void warn_of_shared_cores(const worker *hand, contender *one) {
    const trial *run = hand->team->run;
    double allowed = fmin((double)run->cores, cgroup_cpus(""));
    if ((double)run->cores_wanted > fmax(allowed, 1))
        text_list_add(&one->warnings,
                      text_format("its %zu threads share %g CPU%s, so they take turns",
                                  run->cores_wanted, allowed, allowed == 1 ? "" : "s"));
    else if (hand->box->ran_threads && !contender_is_resident(one) && allowed <= 1)
        text_list_add(&one->warnings,
                      text_format("its threads share one CPU, so they take turns%s",
                                  run->cores_wanted == 1
                                      ? "; a case gets more with ASSAY_CORES or ASSAY_ALL_CORES"
                                      : ""));
    else if (hand->box->ran_threads && allowed < (double)run->cores)
        text_list_add(&one->warnings, text_format("its threads share a quota of %g CPUs", allowed));
}

// Each variant has passed the case's own check, but that may be blind to what tells them apart.
static bool has_expected_output(crew *team, contender *one) {
    case_input *input = team->input;
    if (!one->has_digest || team->run->declared->flags & ASSAY_OUTPUTS_MAY_DIFFER)
        return true;
    if (!input->expected_of) {
        input->expected_of = one->name;
        input->expected_digest = one->digest;
    }
    if (one->digest == input->expected_digest)
        return true;
    one->gate = GATE_FAIL;
    one->reason = digest_mismatch(one->digest, input->expected_of, input->expected_digest);
    one->replay = replay_command(team->run, "check",
                                 text_format("%s,%s", input->expected_of, one->name), false);
    return false;
}

const char *digest_mismatch(uint64_t digest, const char *expected_of, uint64_t expected) {
    return text_format("its output differs from that of '%s': the digest is %016" PRIx64
                       ", not %016" PRIx64 " (if it may, give the case ASSAY_OUTPUTS_MAY_DIFFER)",
                       expected_of, digest, expected);
}

void gate_contender(crew *team, contender *one, worker *resident) {
    worker hand;
    progress_step("gating %s", one->name);
    // Opened first, so that a variant that must be skipped costs no input. Clauses come before the
    // loop because they can name a fault that would merely crash it.
    if (!worker_start(&hand, team, one, NULL))
        return;
    if (!gate_prepare_input(team, one) || !pass_clauses(team, one) || team->run->asked->clause) {
        worker_kill(&hand);
        return;
    }
    progress_step("gating %s", one->name);
    uint64_t count = team->run->asked->count;
    if (!worker_order(&hand, ORDER_SETUP, 0) ||
        !worker_order(&hand, ORDER_COUNT, count ? count : 1) ||
        !worker_order(&hand, ORDER_CHECK, 1))
        return;
    collect_findings(&hand, one);
    variables_account(one);
    if (!has_expected_output(team, one)) {
        worker_kill(&hand);
        return;
    }
    if (team->is_timed)
        warn_of_shared_cores(&hand, one);
    one->gated_units = hand.box->cost.units;
    if (one->gated_units == 0) {
        team->run->empty = true;
        text_list_add(&one->warnings,
                      text_format("there is no %s to measure", team->run->declared->unit));
    }
    if (resident && contender_is_resident(one))
        *resident = hand;
    else
        worker_retire(&hand);
}
