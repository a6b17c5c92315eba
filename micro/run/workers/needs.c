#include "run/workers/needs.h"

#include "run/workers/runner.h"

case_needs worker_ask_needs(case_run *run) {
    static const double PATIENCE_SECONDS = 10;
    case_needs needs = {0, worker_step_seconds(&run->whole->options, 0)};
    if (!run->planned->declared->has_prepare)
        return needs;
    const plan *whole = run->whole;
    plan hurried = *whole;
    hurried.options.timeout_seconds = PATIENCE_SECONDS;
    run->whole = &hurried;
    worker_group group = workers_begin(run);
    variant_run neutral = variant_begin(&(variant_plan){.name = ""});
    worker own;
    if (worker_start(&own, &group, &neutral, NULL) && worker_order(&own, ORDER_PREPARE, 1))
        needs = (case_needs){(double)own.box->expected_bytes,
                             worker_step_seconds(&whole->options, own.box->allowed_seconds)};
    needs.gave_no_answer = g_strcmp0(neutral.gate.ending, "hung") == 0;
    worker_kill(&own);
    run->whole = whole;
    return needs;
}
