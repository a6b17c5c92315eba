#include <string.h>

#include "cli/session.h"
#include "study/triage.h"

static const char *program;
static text_list variables;
static bool once;

static const char *mistake_in(const request *asked) {
    if (program &&
        (asked->pattern || asked->variants.count || asked->options.clause || asked->options.count))
        return "--cmd takes the place of a case, and of its --variants, --clause and --count";
    if (program && !program[strspn(program, " \t\n")])
        return "the command is empty";
    if (!program && (!asked->pattern || asked->variants.count - 1 > 1))
        return "write it as: assay triage CASE --variants VARIANT, or assay triage --cmd 'COMMAND'";
    if (!program && given.programs.input)
        return "--input is for --cmd";
    return !program && once ? "--once is for --cmd; `assay check` runs a case once" : NULL;
}

static int run(const text_list *operands) {
    (void)operands;
    if (mistake_in(&given.asked))
        return complain(mistake_in(&given.asked));
    if (given.under && !program)
        return session_run_cases(RUN_CHECK);
    triage *subject = arena_alloc(1, sizeof *subject);
    reason why;
    if ((program
             ? triage_of_program(subject, &given.asked, &given.programs, program, &variables, &why)
             : triage_of_case(subject, &given.asked, &variables, &why)) != STATUS_OK)
        return complain(why.text);
    if (once || given.under)
        return exit_status_of(run_attached(&subject->model, given.under, &why), &why);
    session work;
    status outcome = session_open(&work, &subject->model, &why);
    if (outcome == STATUS_OK)
        outcome = triage_run(subject, work.shared, &work.listener, &why);
    return session_close(&work, outcome, &why);
}

const command triage_command = {
    .name = "triage",
    .usage = "CASE --variants VARIANT",
    .help = "the smallest failing run, and which switches matter",
    .example = "assay triage alloc/random_mixed --variants ./my-malloc.so:FAST=1\n"
               "assay triage --cmd './bench {n} 256 42' --set n=10000 --env FAST=0,1",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options =
        (const option[]){
            VARIANTS_OPTION(
                "VARIANT",
                "the one that fails, after its baseline if that is not the case's first"),
            {"--cmd", "'COMMAND'", "a whole program in place of a case; {NAME} is a --set",
             OPTION_INPUT, &program},
            SET_OPTION("a parameter; repeats. A program's first number is its count"),
            {"--env", "NAME=A,B,...", "an environment variable and its values to try; repeats",
             OPTION_REPEATS, &variables},
            TIME_OPTION("for shrinking, with a tenth more to look for the failure (20)"),
            INPUT_OPTION,
            STREAM_OPTION,
            CLAUSE_OPTION,
            COUNT_OPTION,
            {"--once", NULL, "with --cmd: only run it, on the terminal", OPTION_FLAG, &once},
            LOAD_OPTION,
            STEP_TIMEOUT_OPTION,
            UNDER_OPTION,
            RESULT_OPTIONS,
            {0}},
};
