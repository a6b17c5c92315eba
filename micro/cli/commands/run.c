#include "cli/session.h"

static int run(const text_list *operands) {
    (void)operands;
    return session_run_cases(RUN_TIME);
}

const command run_command = {
    .name = "run",
    .usage = "[PATTERN]",
    .help = "gate, then time",
    .example = "assay run alloc/fixed --set size=16,256 --variants system,slab,slab:cache=0",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options = (const option[]){CASE_OPTIONS,
                                BASELINE_OPTION,
                                MARGIN_OPTION,
                                PROFILE_OPTION,
                                COUNTERS_OPTION,
                                CACHEGRIND_OPTION,
                                CACHE_OPTION,
                                SLOWER_OPTION,
                                {"--quick", NULL, "add no time for verdicts that are still open",
                                 OPTION_FLAG, &given.asked.options.is_quick},
                                RESUME_OPTION,
                                CLUSTER_OPTIONS,
                                RUN_FOLDER_OPTION,
                                {0}},
};
