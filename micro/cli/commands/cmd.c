// Whole programs, raced against each other or ablated.
#include <string.h>

#include "cli/session.h"
#include "plan/allocators.h"
#include "study/ablation_run.h"
#include "study/bisect/revisions.h"

static text_list ablated, names, allocators;
static const char *against;

static int ways_to_vary(void) {
    return (ablated.count > 0) + (against != NULL) + (allocators.count > 0);
}

static size_t commands_wanted(void) {
    return ways_to_vary() > 0 ? 1 : 2;
}

static const char *mistake_in(const text_list *lines) {
    const int varied = ways_to_vary();
    if (varied > 1)
        return "choose one of --ablate, --against and --allocators";
    if (varied > 0 && lines->count != 1)
        return text_format("%s takes one command, in quotes", against         ? "--against"
                                                              : ablated.count ? "--ablate"
                                                                              : "--allocators");
    if (allocators.count == 1 || allocators.count > VARIANTS_MAX)
        return text_format("--allocators takes 2 to %d, such as system,slab", VARIANTS_MAX);
    if (names.count > 0 && (names.count != lines->count || varied > 0))
        return "give --name once for each command, in their order; --ablate, --against and "
               "--allocators name their own variants";
    if (varied == 0 && (lines->count < 2 || lines->count > VARIANTS_MAX))
        return text_format("cmd takes 2 to %d commands, each in quotes, or one with --ablate, "
                           "--against or --allocators",
                           VARIANTS_MAX);
    for (size_t i = 0; i < lines->count; i++)
        if (!lines->items[i][strspn(lines->items[i], " \t\n")])
            return text_format("command %zu is empty", i + 1);
    if (given.programs.build && ablated.count == 0 && !against)
        return "--build is for --ablate and --against; build these programs first";
    if (given.under && against)
        return "--under is for plain commands; check the revision out and run it there";
    if (given.under && ablated.count > 0)
        return "--under is for plain commands; set the variables in the command itself";
    return NULL;
}

static int run_against(const plan *asked) {
    revisions all;
    plan both;
    reason why;
    revision_subject subject = {given.asked, given.programs, asked->cases->variants->command};
    // A bad path for the result must not cost two builds.
    bool built = revisions_open(&all, &subject, &why) == STATUS_OK &&
                 session_claim(&(session){0}, &why) == STATUS_OK &&
                 revisions_plan_against(&all, &both, against, &why) == STATUS_OK;
    int exit_status = built ? session_run(&both, NULL) : complain(why.text);
    revisions_close(&all);
    return exit_status;
}

static int run_under_allocators(const plan *of_one_command) {
    plan whole;
    reason why;
    if (catalog_load(beside_executable(WORKER_PROGRAM), &(text_list){0}, &why) != STATUS_OK ||
        plan_under_allocators(&whole, of_one_command, &allocators, &why) != STATUS_OK)
        return complain(why.text);
    return session_run(&whole, NULL);
}

static int run(const text_list *lines) {
    if (mistake_in(lines))
        return complain(mistake_in(lines));
    for (size_t i = 0; i < lines->count; i++)
        options_add_inputs(lines->items[i]);
    given.asked.options.kind = RUN_TIME;
    plan whole = plan_of_programs(&given.asked.options, &given.programs, lines);
    if (against)
        return run_against(&whole);
    if (names.count > 0)
        plan_name_variants(&whole, &names);
    if (allocators.count > 0)
        return run_under_allocators(&whole);
    if (ablated.count == 0)
        return session_run(&whole, NULL);
    ablation_subject subject;
    reason why;
    if (ablation_of_variables(&subject, &whole, &ablated, &why) != STATUS_OK)
        return complain(why.text);
    session work;
    status outcome = session_open(&work, &whole, &why);
    if (outcome == STATUS_OK)
        outcome = ablation_run(&subject, work.shared, &work.listener, &why);
    return session_close(&work, outcome, &why);
}

const command cmd_command = {
    .name = "cmd",
    .usage = "'COMMAND' 'COMMAND'...",
    .help = "race whole programs, gated on equal output",
    .example = "assay cmd './old in.txt' './new in.txt' --phase '^(\\w+) took'\n"
               "assay cmd './prog in.txt' --allocators system,slab,mimalloc -o comment.md\n"
               "assay cmd ./prog --ablate SIMD=0,1 --ablate POOL=0,1 --build 'make -B'",
    .run = run,
    .operands_max = SIZE_MAX,
    .operands_wanted = commands_wanted,
    .flags = NEEDS_FRESH | RUNS_PROCESSES,
    .options =
        (const option[]){
            TIME_OPTION("for all of it (about 2 a comparison)"),
            {"--name", "NAME", "what to call a command; once for each, in their order",
             OPTION_TEXTS, &names},
            {"--allocators", "A,B,...", "one command under each: system, slab, mimalloc, ./PATH.so",
             OPTION_COMMAS, &allocators},
            INPUT_OPTION,
            STREAM_OPTION,
            PROGRAM_OPTIONS,
            {"--ablate", "NAME=BEFORE,AFTER", "an environment variable of one command; repeats",
             OPTION_REPEATS, &ablated},
            {"--against", "REVISION", "race one command there and in the working tree; or OLD..NEW",
             OPTION_TEXT, &against},
            {"--build", "COMMAND",
             "builds each revision, or combination (at best into $ASSAY_BUILD_DIR)", OPTION_INPUT,
             &given.programs.build},
            CACHEGRIND_OPTION,
            CACHE_OPTION,
            OUT_OPTION,
            PROFILE_OPTION,
            COUNTERS_OPTION,
            MARGIN_OPTION,
            SLOWER_OPTION,
            TIMEOUT_OPTION("when a run counts as hung (never)"),
            UNDER_OPTION,
            VERBOSE_OPTION,
            REPORT_OPTIONS,
            RESULT_OPTIONS,
            {0}},
};
