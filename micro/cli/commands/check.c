#include "cli/session.h"

static int run(const text_list *operands) {
    (void)operands;
    return session_run_cases(RUN_CHECK);
}

const command check_command = {
    .name = "check",
    .usage = "[PATTERN]",
    .help = "the gate alone",
    .example = "assay check alloc --variants ./my-malloc.so",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options = (const option[]){CASE_OPTIONS,
                                CLAUSE_OPTION,
                                {"--quick", NULL, "leave out the allocator's long clauses",
                                 OPTION_FLAG, &given.asked.options.is_quick},
                                COUNT_OPTION,
                                RESUME_OPTION,
                                CLUSTER_OPTIONS,
                                RUN_FOLDER_OPTION,
                                {0}},
};
