#include "run/workers/gate.h"

#include <math.h>
#include <string.h>

#include "base/system/cgroup.h"
#include "os/progress.h"
#include "plan/replay.h"
#include "result/read.h"
#include "run/variables.h"
#include "run/workers/clauses.h"
#include "run/workers/findings.h"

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
    findings_collect(own, one);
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
