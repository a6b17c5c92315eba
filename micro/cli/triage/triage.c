// `assay triage`.
#include <string.h>

#include "cli/session.h"
#include "cli/triage/suspect.h"
#include "harness/contender.h"
#include "harness/files.h"
#include "harness/interrupt.h"
#include "harness/places.h"
#include "harness/progress.h"
#include "harness/shell.h"
#include "os/output_file.h"

static const double SECONDS_FALLBACK = 20;
enum { SHRINKING_ROUNDS = 3 };

status triage_read_variables(triage *work, const arguments *given, reason *why) {
    for (size_t i = 0; i < given->variables.count; i++) {
        char *name;
        const char *values;
        if (split_assignment(&name, &values, given->variables.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (!shell_is_variable(name))
            return FAIL(why, STATUS_BAD_INPUT, "'%s' is not the name of an environment variable",
                        name);
        size_t count = work->found.switches.count;
        text_list list = text_split(values, ',');
        for (size_t at = 0; at < list.count; at++)
            if (settings_put(&work->found.switches, name, list.items[at], why) != STATUS_OK)
                return STATUS_BAD_INPUT;
        if (work->found.switches.count == count)
            return FAIL(why, STATUS_BAD_INPUT, "--env gives %s twice", name);
        work->switches[work->switch_count++] =
            (triage_switch){name, list.count > 1 ? list : triage_opposites(values)};
    }
    return STATUS_OK;
}

void triage_drop_own_values(triage *work, const settings *own) {
    for (triage_switch *one = work->switches; one < work->switches + work->switch_count; one++) {
        text_list others = {0};
        one->value = one->value ? one->value : text_format("%s", settings_get(own, one->name));
        for (size_t i = 0; i < one->others.count; i++)
            if (strcmp(one->others.items[i], one->value) != 0)
                text_list_add_new(&others, one->others.items[i]);
        one->others = others;
    }
}

static const char *mistake_in(const arguments *given) {
    const request *asked = &given->asked;
    if (given->program &&
        (asked->pattern || asked->variants.count || asked->clause || asked->count))
        return "--cmd takes the place of a case, and of its --variants, --clause and --count";
    if (given->program && !given->program[strspn(given->program, " \t\n")])
        return "the command is empty";
    if (!given->program && (!asked->pattern || asked->variants.count - 1 > 1))
        return "write it as: assay triage CASE --variants VARIANT, or assay triage --cmd 'COMMAND'";
    if (!given->program && given->input)
        return "--input is for --cmd";
    if (!given->program && given->once)
        return "--once is for --cmd; `assay check` runs a case once";
    return NULL;
}

static int conduct(triage *work, const arguments *given) {
    session sitting;
    reason why;
    if (session_open(&sitting, given, MEASURE_NOTHING, (text_list){0}, &why) != STATUS_OK)
        return complain(why.text);
    progress_plan(1, 0);
    status outcome =
        (given->program ? triage_find_in_program : triage_find_in_case)(work, given, &why);
    if (outcome == STATUS_OK && output_opened_meanwhile())
        outcome =
            FAIL(&why, STATUS_BAD_INPUT, "%s is an input, so it is not overwritten", given->json);
    bool fails = outcome == STATUS_OK && work->failure.outcome == GATE_FAIL;
    if (fails && !interrupted())
        triage_conduct(work);
    progress_clear();
    if (outcome != STATUS_OK) {
        sitting.refused = true;
        complain(why.text);
    } else if (!interrupted()) {
        triage_words words =
            (given->program ? triage_describe_program : triage_describe_case)(work);
        triage_print(sitting.out, work, &words);
        json_object_set_new(sitting.results, "triage", triage_json(work, &words));
    }
    sitting.gates[GATE_FAIL] = fails;
    sitting.measured = work->failure.outcome == GATE_PASS;
    return session_close(&sitting);
}

int command_triage(const arguments *given) {
    if (mistake_in(given))
        return complain(mistake_in(given));
    if (given->program && (given->once || given->under))
        return triage_run_program_once(given);
    if (given->under)
        return command_alone(given);
    triage *work = keep(1, sizeof *work);
    double seconds = given->asked.seconds > 0 ? given->asked.seconds : SECONDS_FALLBACK;
    work->shrinking_seconds = seconds / SHRINKING_ROUNDS;
    work->searching_seconds = seconds / 10;
    reason why;
    if (scratch_folder(&work->folder, &why) != STATUS_OK)
        return complain(why.text);
    int exit_status = conduct(work, given);
    remove_folder(work->folder);
    return exit_status;
}
