#include "base/threads.h"
#include "cli/command.h"
#include "fuzzing/campaign.h"

static fuzz_request wanted = {.jobs = 1};

static int run(const text_list *operands) {
    const run_options *options = &given.asked.options;
    reason why = {""};
    wanted.program = options->program;
    wanted.target = operands->count ? operands->items[0] : "";
    wanted.folder = options->folder;
    wanted.under = given.under;
    wanted.seconds = options->seconds;
    wanted.seed = options->seed;
    wanted.allow_stale = given.allow_stale;
    return exit_status_of(fuzz_campaign(&wanted, &why), &why);
}

const command fuzz_command = {
    .name = "fuzz",
    .usage = "TARGET",
    .help = "fuzz with AFL++, and stop at a fault",
    .example = "assay fuzz alloc --library ./my-malloc.so --time 60",
    .run = run,
    .operands_max = 1,
    .flags = NEEDS_FRESH | RUNS_PROCESSES,
    .options =
        (const option[]){
            TIME_OPTION("to fuzz (60)"),
            {"--jobs", "N", "fuzzers to run side by side (1)", OPTION_WHOLE, &wanted.jobs, 1,
             THREADS_MAX},
            {"--library", "PATH",
             "your own allocator, container, MSM or NTT, as ./PATH.so[:NAME=VALUE]...", OPTION_TEXT,
             &wanted.library},
            {"--replay", "FILE", "run one input and print its calls", OPTION_TEXT, &wanted.replay},
            {"--device", "NAME", "cpu, cuda for random inputs on the GPU, or auto for both (auto)",
             OPTION_TEXT, &wanted.device},
            OUT_OPTION,
            UNDER_OPTION,
            SEED_OPTION,
            STALE_OPTION,
            {0}},
    .list_operands = fuzz_target_names,
};
