// `assay collect`: picks up a run on a cluster.
#include "cli/cluster.h"

static bool retries, cancels;

static int run(const text_list *operands) {
    cluster_run opened;
    reason why;
    if (retries && cancels)
        return complain("choose one of --retry and --cancel");
    if (folder_open(&opened, operands->items[0], &why) != STATUS_OK ||
        (cancels && watch_cancel(&opened, &why) != STATUS_OK))
        return complain(why.text);
    return cluster_collect(&opened, (watch_options){.retries = retries, .once = given.detach});
}

const command collect_command = {
    .name = "collect",
    .usage = "FOLDER",
    .help = "the results of a run on a cluster",
    .example = "assay collect sweep --json sweep.json",
    .run = run,
    .operands_min = 1,
    .operands_max = 1,
    .flags = RUNS_PROCESSES,
    .options = (const option[]){JSON_OPTION,
                                REPORT_OPTIONS,
                                DETACH_OPTION("do not wait: give what has finished so far"),
                                {"--retry", NULL, "submit again what was given up or cancelled",
                                 OPTION_FLAG, &retries},
                                {"--cancel", NULL, "end the run's jobs, and give what has finished",
                                 OPTION_FLAG, &cancels},
                                VERBOSE_OPTION,
                                {0}},
};
