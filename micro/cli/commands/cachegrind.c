#include "cli/session.h"

static int run(const text_list *operands) {
    (void)operands;
    given.asked.options.cachegrind = true;
    return session_run_cases(RUN_PROBES);
}

const command cachegrind_command = {
    .name = "cachegrind",
    .usage = "[PATTERN]",
    .help = "gate, then simulated counts",
    .example = "assay cachegrind lc/sha256 --variants vec,inline2",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options =
        (const option[]){
            CASE_OPTIONS, BASELINE_OPTION, CACHE_OPTION, OUT_OPTION, RESUME_OPTION, {0}},
};
