// check, run and cachegrind.
#include "cli/session.h"
#include "harness/progress.h"
#include "report/table.h"

int conduct_plan(const arguments *given, const plan *work, measurement what) {
    session sitting;
    reason why;
    if (session_open(&sitting, given, what, work->warnings, &why) != STATUS_OK)
        return complain(why.text);
    trial *end = work->trials + work->count;
    double seconds = 0;
    size_t comparisons = 0;
    for (const trial *run = work->trials; run < end && what == MEASURE_TIME; run++) {
        seconds += trial_seconds(run);
        comparisons += trial_comparisons(run);
    }
    progress_plan(work->count, seconds / (double)work->count);
    for (trial *run = work->trials; run < end; run++) {
        run->comparisons = comparisons;
        progress_next_trial(trial_title(run));
        if (!session_conduct(&sitting, run))
            break;
        session_record(&sitting, run);
        session_show(&sitting, run);
    }
    if (sitting.recorded < work->count && (sitting.recorded > 0 || !sitting.refused))
        fprintf(sitting.out, "Stopped after %zu of %zu cases.\n", sitting.recorded, work->count);
    return session_close(&sitting);
}

int command_measure(const arguments *given, measurement what) {
    plan work;
    reason why;
    if (plan_make(&work, &given->asked, &why) != STATUS_OK)
        return complain(why.text);
    return conduct_plan(given, &work, what);
}
