#include "base/threads.h"
#include "cli/cluster.h"
#include "fuzzing/campaign.h"

static const double SECONDS_FALLBACK = 60;

static fuzz_request wanted = {.jobs = 1};

static int run(const text_list *operands) {
    const run_options *options = &given.asked.options;
    reason why = {""};
    wanted.program = options->program;
    wanted.target = operands->count ? operands->items[0] : "";
    wanted.folder = options->folder;
    wanted.under = given.under;
    wanted.seconds = options->seconds > 0 ? options->seconds : SECONDS_FALLBACK;
    wanted.seed = options->seed;
    wanted.allow_stale = given.allow_stale;
    if (given.on && wanted.replay)
        return complain("--replay runs one input here; leave out --on");
    if (given.on)
        return cluster_run_fuzzers(&wanted);
    if (given.json)
        return complain("fuzz writes a result file only with --on slurm");
    return exit_status_of(fuzz_campaign(&(fuzz_record){0}, &wanted, &why), &why);
}

const command fuzz_command = {
    .name = "fuzz",
    .usage = "TARGET",
    .help = "try many inputs or thread schedules, and stop at a fault",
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
            CLUSTER_OPTIONS,
            {"--json", "FILE", "with --on: write the result file", OPTION_TEXT, &given.json},
            {0}},
    .list_operands = fuzz_target_names,
};
