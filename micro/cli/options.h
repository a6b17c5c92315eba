// A command's options, each of which says where its value goes.
#pragma once

#include "cluster/launch.h"

typedef enum {
    OPTION_FLAG,      // bool
    OPTION_TEXT,      // const char *
    OPTION_INPUT,     // the same, for one that may name files to be read
    OPTION_REPEATS,   // text_list; it may name such files too
    OPTION_COMMAS,    // the same, for a list with commas
    OPTION_TEXTS,     // text_list, of an option that repeats and names nothing to be read
    OPTION_PASSED_ON, // text_list, of another program's options
    OPTION_WHOLE,     // 64 bits, from `min` to `max`
    OPTION_SECONDS,   // double
    OPTION_PERCENT,   // double, as a fraction; above 0 and up to `max` if that is set
} option_kind;

typedef struct {
    const char *name;
    const char *value; // as the help shows it, or NULL; one in square brackets may be left out
    const char *help;
    option_kind kind;
    void *into;
    int64_t min, max;
    const char *words; // for completion: its values, as a|b|c, or NULL
} option;

// What the options that several commands share have said.
typedef struct {
    request asked;
    program_options programs;
    text_list libraries;
    const char *json, *under;
    text_list reports;
    const char *format; // of those
    const char *on;
    cluster_request cluster;
    bool detach, resume;
    bool verbose, allow_stale, help;
    text_list inputs; // every path that the command line may name as something to read
} shared_options;

extern shared_options given;

// The help says what the option means to that command.
#define VARIANTS_OPTION(value, help)                                                               \
    { "--variants", value, help, OPTION_COMMAS, &given.asked.variants }
#define SET_OPTION(help)                                                                           \
    { "--set", "NAME=VALUE", help, OPTION_REPEATS, &given.asked.sets }
#define TIME_OPTION(help)                                                                          \
    { "--time", "SECONDS", help, OPTION_SECONDS, &given.asked.options.seconds }

// NOLINTBEGIN(bugprone-macro-parentheses): initialisers
#define SEED_OPTION                                                                                \
    { "--seed", "N", "for the inputs (42)", OPTION_WHOLE, &given.asked.options.seed, 0, INT64_MAX }
#define STALE_OPTION                                                                               \
    { "--allow-stale", NULL, "run although the sources are newer", OPTION_FLAG, &given.allow_stale }
#define JSON_OPTION                                                                                \
    { "--json", "FILE", "write the result file; - for stdout", OPTION_TEXT, &given.json }
#define LOAD_OPTION                                                                                \
    {                                                                                              \
        "--load", "LIBRARY", "add the cases of a shared object; repeats", OPTION_REPEATS,          \
            &given.libraries                                                                       \
    }
#define CPUS_OPTION                                                                                \
    {                                                                                              \
        "--cpus", "LIST", "the cores to run on, such as 2,4-7", OPTION_TEXT,                       \
            &given.asked.options.cpus                                                              \
    }
#define TIMEOUT_OPTION(help)                                                                       \
    { "--timeout", "SECONDS", help, OPTION_SECONDS, &given.asked.options.timeout_seconds }
#define MARGIN_OPTION                                                                              \
    {                                                                                              \
        "--margin", "PERCENT", "how close counts as the same (1)", OPTION_PERCENT,                 \
            &given.asked.options.margin, .max = 50                                                 \
    }
#define COUNTERS_OPTION                                                                            \
    {                                                                                              \
        "--counters", "[A,B,...]", "also count the usual hardware events, or those named",         \
            OPTION_TEXT, &given.asked.options.counters                                             \
    }
#define PROFILE_OPTION                                                                             \
    {                                                                                              \
        "--profile", NULL, "also sample, to find the functions behind a difference", OPTION_FLAG,  \
            &given.asked.options.profile                                                           \
    }
#define CLAUSE_OPTION                                                                              \
    {                                                                                              \
        "--clause", "NAME", "run only this clause of the gate", OPTION_TEXT,                       \
            &given.asked.options.clause                                                            \
    }
#define COUNT_OPTION                                                                               \
    {                                                                                              \
        "--count", "N", "run only the loop, for N iterations, and its check", OPTION_WHOLE,        \
            &given.asked.options.count, 1, INT64_MAX / 16                                          \
    }
#define UNDER_OPTION                                                                               \
    {                                                                                              \
        "--under", "'PROGRAM'", "run it alone under a debugger or profiler, with no time limit",   \
            OPTION_TEXT, &given.under                                                              \
    }
#define SLOWER_OPTION                                                                              \
    {                                                                                              \
        "--fail-if-slower", NULL, "exit with 3 if any verdict is slower", OPTION_FLAG,             \
            &given.asked.options.needs_verdict                                                     \
    }
#define VERBOSE_OPTION                                                                             \
    {                                                                                              \
        "--verbose", NULL, "show what the variants print, and every table", OPTION_FLAG,           \
            &given.verbose                                                                         \
    }
#define BASELINE_OPTION                                                                            \
    {                                                                                              \
        "--baseline", "LIBRARY", "race each variant against itself in that other build",           \
            OPTION_INPUT, &given.asked.baseline                                                    \
    }
#define CACHEGRIND_OPTION                                                                          \
    { "--cachegrind", NULL, "also simulate counts", OPTION_FLAG, &given.asked.options.cachegrind }
#define CACHE_OPTION                                                                               \
    {                                                                                              \
        "--cache", "NAME", "the simulated caches: zen4 (the default), zen5 or l2", OPTION_TEXT,    \
            &given.asked.options.cache                                                             \
    }
#define OUT_OPTION                                                                                 \
    {                                                                                              \
        "--out", "FOLDER", "for the files that it keeps (build/, or ~/.cache/assay)", OPTION_TEXT, \
            &given.asked.options.folder                                                            \
    }
#define INPUT_OPTION                                                                               \
    {                                                                                              \
        "--input", "FILE", "the stdin of every run (whatever is piped or redirected in)",          \
            OPTION_INPUT, &given.programs.input                                                    \
    }
#define STREAM_OPTION                                                                              \
    {                                                                                              \
        "--stream-limit", "MIB", "of a run's stdout or stderr, or piped input (4096)",             \
            OPTION_WHOLE, &given.programs.stream_mib, 1, INT32_MAX                                 \
    }
#define RESUME_OPTION                                                                              \
    {                                                                                              \
        "--resume", NULL, "keep the cases that --json FILE has from an interrupted run",           \
            OPTION_FLAG, &given.resume                                                             \
    }
#define DETACH_OPTION(help)                                                                        \
    { "--detach", NULL, help, OPTION_FLAG, &given.detach }
#define EACH_NODE_OPTION                                                                           \
    {                                                                                              \
        "--each-node", NULL, "with --on: run everything on each node", OPTION_FLAG,                \
            &given.cluster.each_node                                                               \
    }
#define RUN_FOLDER_OPTION                                                                          \
    {                                                                                              \
        "--out", "FOLDER", "for cachegrind's files; with --on, one that nodes share", OPTION_TEXT, \
            &given.cluster.folder                                                                  \
    }
#define ON_OPTION                                                                                  \
    { "--on", "slurm", "run it on a cluster", OPTION_TEXT, &given.on, .words = "slurm" }
#define SLURM_OPTION                                                                               \
    {                                                                                              \
        "--slurm", "'OPTIONS'", "with --on: the site's options for sbatch", OPTION_PASSED_ON,      \
            &given.cluster.slurm                                                                   \
    }
#define RETRIES_OPTION                                                                             \
    {                                                                                              \
        "--retries", "N", "with --on: further tries for a task that is lost (2)", OPTION_WHOLE,    \
            &given.cluster.retries, 0, 10                                                          \
    }

// For the commands that race whole programs.
#define PROGRAM_OPTIONS                                                                            \
    {"--check", "COMMAND", "judges each run in place of equal output, which is its stdin",         \
     OPTION_INPUT, &given.programs.check},                                                         \
        {"--prepare", "COMMAND", "runs before each run, off the clock", OPTION_INPUT,              \
         &given.programs.prepare},                                                                 \
        {"--warmup",                                                                               \
         "N",                                                                                      \
         "untimed runs after the gate's (2, or 0 from 0.2 s a run)",                               \
         OPTION_WHOLE,                                                                             \
         &given.programs.warm_ups,                                                                 \
         0,                                                                                        \
         1000000},                                                                                 \
        {"--phase", "REGEX", "lines that give a phase's name and time; repeats", OPTION_REPEATS,   \
         &given.programs.phases},                                                                  \
    {                                                                                              \
        "--phase-unit", "UNIT", "of phase times that name none: ns, us, ms or s", OPTION_TEXT,     \
            &given.programs.phase_unit                                                             \
    }
#define CLUSTER_OPTIONS                                                                            \
    ON_OPTION, SLURM_OPTION, EACH_NODE_OPTION, RETRIES_OPTION,                                     \
        DETACH_OPTION("with --on: only submit; `assay collect` goes on")
#define FORMAT_OPTION(help)                                                                        \
    {                                                                                              \
        "--format", "NAME", help, OPTION_TEXT, &given.format,                                      \
            .words = "html|markdown|csv|folded|gbench"                                             \
    }
#define REPORT_OPTION(help)                                                                        \
    { "-o", "FILE", help, OPTION_TEXTS, &given.reports }
#define REPORT_OPTIONS                                                                             \
    REPORT_OPTION("write a report, by its ending: .md, .html or .csv; repeats"),                   \
        FORMAT_OPTION("of the report, such as markdown; without -o it goes to stdout")
#define RESULT_OPTIONS SEED_OPTION, JSON_OPTION, CPUS_OPTION, STALE_OPTION
#define STEP_TIMEOUT_OPTION                                                                        \
    TIMEOUT_OPTION("when a step counts as hung (15, or more for large inputs)")
#define SWEEP_OPTION SET_OPTION("a parameter; repeats, and VALUE may be a list")
// For the commands that take a pattern of cases.
#define CASE_OPTIONS                                                                               \
    VARIANTS_OPTION("A,B,...", "NAME[:SWITCH=VALUE]... each; the first is the baseline"),          \
        SWEEP_OPTION, TIME_OPTION("to time each case (1 a variant, 2 at least)"), LOAD_OPTION,     \
        STEP_TIMEOUT_OPTION, UNDER_OPTION, VERBOSE_OPTION, REPORT_OPTIONS, RESULT_OPTIONS
// NOLINTEND(bugprone-macro-parentheses)

// Every command takes it.
extern const option help_option;

struct command;
// `words` begin with the command's name, and end with NULL.
status options_parse(text_list *operands, const struct command *own, char **words, reason *why);

// Adds each stretch of the text that could be a file's name to the inputs.
void options_add_inputs(const char *text);
