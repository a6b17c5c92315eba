// A whole program, which fails by crashing, hanging or any status but 0. Its count is the first
// number that it is given.
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process/interrupt.h"
#include "process/shell.h"
#include "result/read.h"
#include "study/triage.h"
#include "worker/crash_log.h"

enum { COMBINATIONS_MAX = 64 };
static const double TIMEOUT_SECONDS = 15;

typedef struct {
    const char *command;
    text_list variables;    // as they were given
    const char *counted;    // the parameter that is the count, or NULL
    settings baseline;      // every variable at its first value
    const char *ending;     // of the failure, or NULL until there is one
    const char *input;      // what the result adds to a command line to give it its input
    double timeout_seconds; // 0 if not given
} suspect;

// Each value becomes one word.
static const char *line_at(const suspect *own, const triage_point *at) {
    const char *line = own->command;
    for (const setting *param = at->params.items; param < at->params.items + at->params.count;
         param++) {
        const char *mark = text_format("{%s}", param->name), *done = "";
        const char *value = own->counted && strcmp(param->name, own->counted) == 0
                                ? text_format("%" PRIu64, at->count)
                                : text_shell_word(param->value);
        for (const char *next; (next = strstr(line, mark)); line = next + strlen(mark))
            done = text_format("%s%.*s%s", done, (int)(next - line), line, value);
        line = text_format("%s%s", done, line);
    }
    return line;
}

static variant_plan *variant_at(const suspect *own, const triage_point *at) {
    variant_plan *one = arena_alloc(1, sizeof *one);
    one->name = one->command = line_at(own, at);
    for (size_t i = 0; i < at->switches.count; i++)
        text_list_add(&one->environment, text_format("%s=%s", at->switches.items[i].name,
                                                     at->switches.items[i].value));
    return one;
}

static attempt run_program(triage *work, const triage_point *at) {
    suspect *own = work->context;
    variant_plan *one = variant_at(own, at);
    const char *preloaded = settings_get(&at->switches, "LD_PRELOAD");
    preloaded = preloaded ? preloaded : getenv("LD_PRELOAD");
    // By descriptor, since the loader would split a path at its spaces.
    int logger = getenv(CRASH_LOG_VARIABLE)
                     ? open(beside_executable(CRASH_LOG_LIBRARY), O_RDONLY | O_CLOEXEC)
                     : -1;
    if (logger > 0)
        text_list_add(&one->environment, text_format("LD_PRELOAD=%s /proc/%d/fd/%d",
                                                     preloaded ? preloaded : "", getpid(), logger));
    plan single;
    const json_t *variant;
    plan_derive(&single, &work->model, one, 1);
    attempt tried = triage_attempt(work, &single, &variant);
    close(logger);
    if (tried.outcome != GATE_FAIL)
        return tried;
    own->input = get_text(variant, "replay") + strlen(single.options.line);
    own->ending = own->ending ? own->ending : tried.ending;
    // Another ending is another fault, or the program refusing a small number.
    tried.outcome = strcmp(tried.ending, own->ending) == 0 ? GATE_FAIL : GATE_SKIPPED;
    return tried;
}

static attempt run_baseline(triage *work, const triage_point *at) {
    triage_point *first = arena_alloc(1, sizeof *first);
    *first = *at;
    first->switches = ((suspect *)work->context)->baseline;
    return run_program(work, first);
}

static status read_request(triage *work, suspect *own, const text_list *sets, reason *why) {
    for (size_t i = 0; i < sets->count; i++) {
        char *name;
        const char *value;
        int64_t number;
        if (split_assignment(&name, &value, sets->items[i], why) != STATUS_OK ||
            settings_put(&work->found.params, name, value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (work->found.params.count != i + 1)
            return FAIL(why, STATUS_BAD_INPUT, "--set gives %s twice", name);
        if (!strstr(own->command, text_format("{%s}", name)))
            return FAIL(why, STATUS_BAD_INPUT, "the command has no {%s} for --set to fill", name);
        if (!option_number(&number, value) || number < 1 || number > INT64_MAX / 16)
            continue;
        if (own->counted)
            work->numbers[work->number_count++] = (triage_number){name, 1};
        else
            work->found.count = (uint64_t)number;
        own->counted = own->counted ? own->counted : name;
    }
    for (const char *at = own->command; (at = strchr(at, '{')); at++) {
        const char *name = text_split(at + 1, '}').items[0];
        bool is_shells = at > own->command && at[-1] == '$';
        if (strchr(at, '}') && !is_shells && shell_is_variable(name) &&
            !settings_get(&work->found.params, name) && (at == own->command || at[-1] != '\''))
            return FAIL(why, STATUS_BAD_INPUT, "{%1$s} needs a value: --set %1$s=VALUE", name);
    }
    return triage_read_variables(work, &own->variables, why);
}

// Number 0 has every variable at its last value. Gives false when there are no more.
static bool choose_combination(triage *work, const suspect *own, size_t number) {
    for (size_t i = 0; i < work->switch_count; i++) {
        text_list values = text_split(strchr(own->variables.items[i], '=') + 1, ',');
        settings_put(&work->found.switches, work->switches[i].name,
                     values.items[values.count - 1 - number % values.count], &(reason){""});
        number /= values.count;
    }
    return number == 0;
}

static const char *assignments(const settings *list, const char *before, const char *after) {
    const char *text = "";
    for (size_t i = 0; i < list->count; i++)
        text = text_format("%s%s%s=%s%s", text, before, list->items[i].name,
                           text_shell_word(list->items[i].value), after);
    return text;
}

static status search(triage *work, reason *why) {
    suspect *own = work->context;
    size_t tried = 0;
    while (work->failure.outcome == GATE_PASS && tried < COMBINATIONS_MAX && !interrupted() &&
           choose_combination(work, own, tried)) {
        work->failure = run_program(work, &work->found);
        tried++;
    }
    // A shell's statuses for what it cannot run, and cannot find.
    if (g_strcmp0(own->ending, "status 126") == 0 || g_strcmp0(own->ending, "status 127") == 0)
        return FAIL(why, STATUS_BAD_INPUT, "the command did not start: %s",
                    text_split(work->failure.last_words, '\n').items[0]);
    if (work->failure.outcome == GATE_PASS)
        work->failure.reason = text_format("%zu run%s", tried, tried == 1 ? "" : "s");
    if (strcmp(assignments(&own->baseline, "", " "), assignments(&work->found.switches, "", " ")) !=
        0)
        work->run_baseline = run_baseline;
    triage_drop_own_values(work);
    return STATUS_OK;
}

static void describe(const triage *work, json_t *section) {
    const suspect *own = work->context;
    bool failed = work->failure.outcome == GATE_FAIL;
    const char *variables = failed ? assignments(&work->found.switches, "", " ") : "";
    set_text(section, "of", text_format("%s%s", variables, line_at(own, &work->found)));
    if (!failed)
        return;
    const char *smallest = line_at(own, &work->smallest);
    if (own->counted)
        set_text(json_object_get(section, "params"), own->counted,
                 text_format("%" PRIu64, work->smallest.count));
    if (work->run_baseline)
        set_text(section, "baseline_name", assignments(&own->baseline, " ", "") + 1);
    set_text(section, "command", text_format("%s%s", variables, smallest));
    const char *input = work->model.programs.input;
    set_text(section, "replay",
             text_format(
                 "%s triage --cmd %s%s%s --once%s", text_shell_word(work->model.options.program),
                 text_shell_word(smallest), assignments(&work->found.switches, " --env ", ""),
                 own->timeout_seconds > 0 ? text_format(" --timeout %g", own->timeout_seconds) : "",
                 input ? text_format(" --input %s", text_shell_word(input)) : own->input));
}

status triage_of_program(triage *work, const request *asked, const program_options *programs,
                         const char *command, const text_list *variables, reason *why) {
    suspect *own = work->context = arena_alloc(1, sizeof *own);
    *own = (suspect){command, *variables, .timeout_seconds = asked->options.timeout_seconds};
    if (read_request(work, own, &asked->sets, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < work->switch_count; i++)
        settings_put(&own->baseline, work->switches[i].name,
                     text_split(strchr(variables->items[i], '=') + 1, ',').items[0], why);
    plan model = plan_of_programs(&asked->options, programs, &(text_list){0});
    model.programs.judges_ending_alone = true;
    model.options.timeout_seconds =
        own->timeout_seconds > 0 ? own->timeout_seconds : TIMEOUT_SECONDS;
    plan_derive(&work->model, &model, variant_at(own, &work->found), 1);
    work->find = search;
    work->describe = describe;
    work->run = run_program;
    return STATUS_OK;
}
