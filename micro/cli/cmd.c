// `assay cmd`: whole programs, raced against each other or ablated.
#include <string.h>

#include "cli/study.h"
#include "harness/command.h"
#include "harness/shell.h"

static status enter_program(const study *work, contender *one, combination chosen, reason *why) {
    text_list parts = {0};
    *one = (contender){.command = work->stem};
    for (size_t i = 0; i < work->found.count; i++) {
        const ablated_switch *part = &work->found.switches[i];
        const char *value = chosen >> i & 1 ? part->after : part->before;
        if (settings_put(&one->switches, part->name, value ? value : "", why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        text_list_add(&parts,
                      text_format("%s=%s", part->name, value ? text_shell_word(value) : ""));
    }
    one->name = text_join(&parts, " ");
    return STATUS_OK;
}

static status add_variable(ablation *found, const char *name, const char *before, const char *after,
                           reason *why) {
    if (!shell_is_variable(name))
        return FAIL(why, STATUS_BAD_INPUT, "'%s' is not the name of an environment variable", name);
    if (strcmp(before, after) == 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s is the same before and after", name);
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->switches[i].name, name) == 0)
            return FAIL(why, STATUS_BAD_INPUT, "%s is ablated twice", name);
    if (found->count == ABLATED_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "at most %d variables can be ablated", ABLATED_MAX);
    found->switches[found->count++] =
        (ablated_switch){name, *before ? before : NULL, *after ? after : NULL};
    return STATUS_OK;
}

// NAME=BEFORE,AFTER, or a list of names that go from 0 to 1.
static status read_variables(ablation *found, const char *written, reason *why) {
    const char *equals = strchr(written, '=');
    text_list parts = text_split(equals ? equals + 1 : written, ',');
    if (equals && parts.count != 2)
        return FAIL(why, STATUS_BAD_INPUT, "--ablate takes NAME=BEFORE,AFTER, not '%s'", written);
    if (equals)
        return add_variable(found, text_split(written, '=').items[0], parts.items[0],
                            parts.items[1], why);
    for (size_t i = 0; i < parts.count; i++)
        if (add_variable(found, parts.items[i], "0", "1", why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return STATUS_OK;
}

static int ablate(const arguments *given, trial model) {
    study work = {.model = model, .enter = enter_program, .stem = given->operands.items[0]};
    reason why;
    for (size_t i = 0; i < given->ablated.count; i++)
        if (read_variables(&work.found, given->ablated.items[i], &why) != STATUS_OK)
            return complain(why.text);
    if (commands_build_in_place(model.commands, work.stem))
        complain("note: each build replaces the last, so combinations are built again for every "
                 "turn. To build each once, build into $" BUILD_DIR_VARIABLE
                 " and run it from there");
    return study_conduct(&work, given);
}

static int race(const arguments *given, trial run) {
    run.contender_count = given->operands.count;
    run.contenders = keep(run.contender_count, sizeof *run.contenders);
    for (size_t i = 0; i < run.contender_count; i++)
        run.contenders[i].name = run.contenders[i].command = given->operands.items[i];
    return conduct_plan(given, &(plan){&run, 1}, MEASURE_TIME);
}

static const char *mistake_in(const arguments *given) {
    const text_list *commands = &given->operands;
    if (given->ablated.count > 0 && commands->count != 1)
        return "--ablate takes one command, in quotes";
    if (given->ablated.count == 0 && (commands->count < 2 || commands->count > CONTENDERS_MAX))
        return text_format("cmd takes 2 to %d commands, each in quotes, or one with --ablate",
                           CONTENDERS_MAX);
    for (size_t i = 0; i < commands->count; i++)
        if (!commands->items[i][strspn(commands->items[i], " \t\n")])
            return text_format("command %zu is empty", i + 1);
    if (given->build && given->ablated.count == 0)
        return "--build is for --ablate; build these programs first";
    if (given->cachegrind && given->asked.counters)
        return "choose one of --counters and --cachegrind";
    if (given->under && given->ablated.count > 0)
        return "--under is for plain commands; set the variables in the command itself";
    return NULL;
}

static int run_each_under(const arguments *given) {
    int exit_status = EXIT_FINE;
    for (size_t i = 0; i < given->operands.count && exit_status == EXIT_FINE; i++) {
        const char *line = given->operands.items[i];
        exit_status = run_attached(shell_process(line, !shell_is_needless(line)), given);
    }
    return exit_status;
}

int command_cmd(const arguments *given) {
    if (mistake_in(given))
        return complain(mistake_in(given));
    if (given->under)
        return run_each_under(given);
    command_setup setup = {.line = given->line,
                           .prepare = given->prepare,
                           .check = given->check,
                           .build = given->build,
                           .warm_ups = given->warm_ups,
                           .stream_bytes = given->stream_bytes};
    trial model = {.asked = &given->asked, .declared = &command_case, .commands = &setup};
    reason why;
    int exit_status;
    if (phases_open(&setup.phases, &given->phases, given->phase_unit, &why) != STATUS_OK ||
        commands_open(&setup, given->input, &why) != STATUS_OK)
        exit_status = complain(why.text);
    else
        exit_status = given->ablated.count > 0 ? ablate(given, model) : race(given, model);
    commands_close(&setup);
    return exit_status;
}
