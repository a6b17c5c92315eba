// A whole program, which fails by crashing, hanging or any status but 0. Its count is the first
// number that it is given.
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/triage/suspect.h"
#include "harness/contender.h"
#include "harness/crash_log.h"
#include "harness/input.h"
#include "harness/interrupt.h"
#include "harness/preloads.h"
#include "harness/progress.h"
#include "harness/shell.h"

enum { COMBINATIONS_MAX = 64, SHELL_SIGNAL_BASE = 128, NOT_RUNNABLE = 126, NOT_FOUND = 127 };
enum { CRASHED = -1, HUNG = -2 };
static const double TIMEOUT_SECONDS = 15;

typedef struct {
    const arguments *given;
    const char *counted; // the parameter that is the count, or NULL
    settings baseline;   // every variable at its first value
    program_input input;
    const char *obstacle; // that kept the last run from showing anything, or NULL
    int ending;           // of the failure: an exit status, CRASHED or HUNG; 0 until there is one
} suspect;

// Each value becomes one word.
static const char *line_at(const suspect *own, const triage_point *at) {
    const char *line = own->given->program;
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

static process_spec process_at(const suspect *own, const triage_point *at) {
    const char *line = line_at(own, at);
    process_spec spec = shell_process(line, !shell_is_needless(line));
    for (size_t i = 0; i < at->switches.count; i++)
        text_list_add(&spec.environment, text_format("%s=%s", at->switches.items[i].name,
                                                     at->switches.items[i].value));
    return spec;
}

// A shell reports its child's signal as a status.
static int as_signalled(int wait_status, const process_spec *spec) {
    int number = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) - SHELL_SIGNAL_BASE : 0;
    return number > 0 && number < NSIG && strcmp(spec->program, "/bin/sh") == 0 ? number
                                                                                : wait_status;
}

static attempt run_program(triage *work, const triage_point *at) {
    suspect *own = work->context;
    process_spec spec = process_at(own, at);
    const char *output = text_format("%s/output", work->folder), *preloaded = getenv("LD_PRELOAD");
    const char *own_preload = settings_get(&at->switches, "LD_PRELOAD");
    preloaded = own_preload ? own_preload : preloaded ? preloaded : "";
    // By descriptor, since the loader would split a path at its spaces.
    int logger = getenv(CRASH_LOG_VARIABLE)
                     ? open(beside_executable(CRASH_LOG_LIBRARY), O_RDONLY | O_CLOEXEC)
                     : -1;
    if (logger > 0)
        text_list_add(&spec.environment,
                      text_format("LD_PRELOAD=%s /proc/%d/fd/%d", preloaded, getpid(), logger));
    double limit = own->given->asked.timeout_seconds;
    launch_result ran;
    do
        ran = input_launch(&own->input, spec,
                           (launch_options){.output = output,
                                            .timeout_seconds = limit > 0 ? limit : TIMEOUT_SECONDS,
                                            .stream_bytes = own->given->stream_bytes});
    while (ran.is_void);
    close(logger);
    const char *loaders_words = preloads_failure(output, work->folder);
    own->obstacle = loaders_words ? text_format("would run without its preload: %s", loaders_words)
                    : ran.obstructed ? ran.trouble
                                     : NULL;
    if (own->obstacle)
        return (attempt){GATE_SKIPPED, .reason = own->obstacle};
    if (!ran.trouble)
        return (attempt){GATE_PASS};
    int wait_status = as_signalled(ran.wait_status, &spec);
    int ending = ran.hung ? HUNG : WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : CRASHED;
    own->ending = own->ending ? own->ending : ending;
    // Another ending is another fault, or the program refusing a small number.
    return (attempt){ending == own->ending ? GATE_FAIL : GATE_SKIPPED, ran.hung,
                     ran.hung ? ran.trouble : process_describe_end(wait_status), ran.last_words};
}

static attempt run_baseline(triage *work, const triage_point *at) {
    triage_point *first = keep(1, sizeof *first);
    *first = *at;
    first->switches = ((suspect *)work->context)->baseline;
    return run_program(work, first);
}

static status read_request(triage *work, suspect *own, const arguments *given, reason *why) {
    *own = (suspect){given};
    for (size_t i = 0; i < given->asked.sets.count; i++) {
        char *name;
        const char *value;
        int64_t number;
        if (split_assignment(&name, &value, given->asked.sets.items[i], why) != STATUS_OK ||
            settings_put(&work->found.params, name, value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (work->found.params.count != i + 1)
            return FAIL(why, STATUS_BAD_INPUT, "--set gives %s twice", name);
        if (!strstr(given->program, text_format("{%s}", name)))
            return FAIL(why, STATUS_BAD_INPUT, "the command has no {%s} for --set to fill", name);
        if (!option_number(&number, value) || number < 1 || number > INT64_MAX / 16)
            continue;
        if (own->counted)
            work->numbers[work->number_count++] = (triage_number){name, 1};
        else
            work->found.count = (uint64_t)number;
        own->counted = own->counted ? own->counted : name;
    }
    for (const char *at = given->program; (at = strchr(at, '{')); at++) {
        const char *name = text_split(at + 1, '}').items[0];
        bool is_shells = at > given->program && at[-1] == '$';
        if (strchr(at, '}') && !is_shells && shell_is_variable(name) &&
            !settings_get(&work->found.params, name) && (at == given->program || at[-1] != '\''))
            return FAIL(why, STATUS_BAD_INPUT, "{%1$s} needs a value: --set %1$s=VALUE", name);
    }
    return triage_read_variables(work, given, why);
}

// Number 0 has every variable at its last value. Gives false when there are no more.
static bool choose_combination(triage *work, const arguments *given, size_t number) {
    for (size_t i = 0; i < work->switch_count; i++) {
        text_list values = text_split(strchr(given->variables.items[i], '=') + 1, ',');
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

status triage_find_in_program(triage *work, const arguments *given, reason *why) {
    suspect *own = keep(1, sizeof *own);
    if (read_request(work, own, given, why) != STATUS_OK ||
        input_open(&own->input, given->input, work->folder, given->stream_bytes, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    work->context = own;
    work->run = run_program;
    for (size_t i = 0; i < work->switch_count; i++)
        settings_put(&own->baseline, work->switches[i].name,
                     text_split(strchr(given->variables.items[i], '=') + 1, ',').items[0], why);
    progress_next_trial(text_printable(given->program));
    size_t tried = 0;
    while (work->failure.outcome == GATE_PASS && tried < COMBINATIONS_MAX && !interrupted() &&
           choose_combination(work, given, tried)) {
        work->failure = run_program(work, &work->found);
        tried++;
    }
    if (own->obstacle)
        return FAIL(why, STATUS_BAD_INPUT, "the command %s", own->obstacle);
    if (own->ending == NOT_RUNNABLE || own->ending == NOT_FOUND)
        return FAIL(
            why, STATUS_BAD_INPUT, "the command did not start: %s",
            text_split(work->failure.last_words ? work->failure.last_words : "", '\n').items[0]);
    if (work->failure.outcome == GATE_PASS)
        work->failure.reason = text_format("%zu run%s", tried, tried == 1 ? "" : "s");
    if (strcmp(assignments(&own->baseline, "", " "), assignments(&work->found.switches, "", " ")) !=
        0)
        work->run_baseline = run_baseline;
    triage_drop_own_values(work, &work->found.switches);
    return STATUS_OK;
}

triage_words triage_describe_program(const triage *work) {
    const suspect *own = work->context;
    bool failed = work->failure.outcome == GATE_FAIL;
    const char *variables = failed ? assignments(&work->found.switches, "", " ") : "";
    triage_words words = {text_format("%s%s", variables, line_at(own, &work->found)),
                          work->run_baseline ? assignments(&own->baseline, " ", "") + 1 : NULL,
                          .counted = own->counted, .count_is_parameter = true};
    if (!failed)
        return words;
    double limit = own->given->asked.timeout_seconds;
    words.command = text_format("%s%s", variables, line_at(own, &work->smallest));
    words.replay =
        text_format("%s triage --cmd %s%s%s --once", text_shell_word(own->given->asked.program),
                    text_shell_word(line_at(own, &work->smallest)),
                    assignments(&work->found.switches, " --env ", ""),
                    limit > 0 ? text_format(" --timeout %g", limit) : "");
    words.replay = input_replay(&own->input, words.replay);
    return words;
}

int triage_run_program_once(const arguments *given) {
    triage *work = keep(1, sizeof *work);
    suspect *own = keep(1, sizeof *own);
    reason why;
    if (read_request(work, own, given, &why) != STATUS_OK)
        return complain(why.text);
    return run_attached(process_at(own, &work->found), given);
}
