#include "harness/command.h"

#include <errno.h>
#include <fcntl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/threads.h"
#include "harness/events.h"
#include "harness/files.h"
#include "harness/interrupt.h"
#include "harness/launch.h"
#include "harness/output.h"
#include "harness/places.h"
#include "harness/profile.h"
#include "harness/progress.h"
#include "harness/race.h"
#include "harness/shell.h"

const assay_case command_case = {.name = "cmd", .unit = "run"};

static const double GENERATION_NS = 1e7, COUNTED_NS = 2e8;
// A run this short gets some warm-up unasked. For a longer one the gate's is enough.
static const double SHORT_RUN_NS = 2e8;
enum { USUAL_WARM_UPS = 2 };

// One contender's processes, made once, since there may be thousands of runs.
typedef struct {
    contender *one;
    process_spec command, prepare, check, build;
    const char *build_folder;
    double build_ns;
    bool counted; // whether its runs now are
    event_tally tally;
    launch_result last;
    output_summary printed;
    uint64_t errors_digest;
} program;

typedef struct {
    trial *run;
    command_setup *setup;
    const cachegrind_setup *cachegrind;
    program programs[CONTENDERS_MAX];
    const program *built; // whose build is in place
    bool through_shell, timing;
    const char *output, *errors, *expected, *chatter; // paths
} stage;

status commands_open(command_setup *setup, reason *why) {
    return scratch_folder(&setup->folder, why);
}

void commands_close(command_setup *setup) {
    if (setup->folder)
        remove_folder(setup->folder);
    phases_close(&setup->phases);
}

bool commands_build_in_place(const command_setup *setup, const char *command) {
    return setup->build && !strstr(command, BUILD_DIR_VARIABLE);
}

static bool fail(const stage *at, contender *one, const char *why, const char *printed) {
    if (interrupted())
        return false;
    one->gate = GATE_FAIL;
    one->reason = at->timing ? text_format("passed the gate, then in a later run: %s", why) : why;
    one->replay = at->setup->line;
    one->last_words = printed ? output_tail(printed) : NULL;
    return false;
}

// A new file each time, since some file systems flush one that is emptied and written again.
static int create(const char *path) {
    unlink(path);
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

// `input` and `errors` may be NULL, and the errors then go with the output.
static launch_result launch_with(process_spec *spec, const char *input, const char *output,
                                 const char *errors, double timeout_seconds) {
    int *ends = spec->descriptors;
    ends[STDIN_FILENO] = input ? open(input, O_RDONLY | O_CLOEXEC) : 0;
    ends[STDOUT_FILENO] = create(output);
    ends[STDERR_FILENO] =
        errors ? create(errors) : fcntl(ends[STDOUT_FILENO], F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS);
    launch_result ran =
        ends[STDIN_FILENO] < 0 || ends[STDOUT_FILENO] < 0 || ends[STDERR_FILENO] < 0
            ? (launch_result){text_format("had no file for its output: %s", strerror(errno))}
            : launch(spec, timeout_seconds);
    for (int i = 0; i <= STDERR_FILENO; i++)
        if (ends[i] > 0)
            close(ends[i]);
    return ran;
}

// One of the user's untimed commands, if it was given.
static bool assist(const stage *at, const program *own, process_spec *spec, const char *option,
                   const char *input) {
    const char *trouble =
        spec->program ? launch_with(spec, input, at->chatter, NULL, 0).trouble : NULL;
    return !trouble || fail(at, own->one, text_format("%s %s", option, trouble), at->chatter);
}

static bool judge_output(stage *at, program *own) {
    command_setup *setup = at->setup;
    const char *expected = setup->expected_of && !setup->check ? at->expected : NULL;
    reason why;
    own->printed = (output_summary){0};
    status outcome = output_read(&own->printed, &setup->phases, at->errors, NULL, &why);
    own->errors_digest = own->printed.digest;
    if (outcome != STATUS_OK ||
        output_read(&own->printed, &setup->phases, at->output, expected, &why) != STATUS_OK) {
        at->run->refused = text_format("%s", why.text);
        return false;
    }
    if (!own->printed.difference)
        return assist(at, own, &own->check, "--check", at->output);
    const char *whose = strcmp(setup->expected_of, own->one->name) == 0
                            ? "its own first run's"
                            : text_format("that of '%s'", setup->expected_of);
    return fail(at, own->one,
                text_format("its output differs from %s: %s (if it may, use --check or --phase)",
                            whose, own->printed.difference),
                NULL);
}

static bool run_as(stage *at, program *own, process_spec *spec) {
    if (!assist(at, own, &own->prepare, "--prepare", NULL))
        return false;
    // Anew for each run, since the kernel may hand our own counters to a child, and they end with
    // it.
    counter_set counting = {0};
    if (own->counted)
        counters_open(&counting, at->run->events, true);
    double limit = at->run->asked->timeout_seconds * (spec == &own->command ? 1 : WRAPPED_SLOWDOWN);
    own->last = launch_with(spec, NULL, at->output, at->errors, limit);
    if (own->counted) {
        event_reading readings[EVENTS_MAX] = {0};
        events_begin(&own->tally, readings);
        counters_read(&counting, readings);
        events_add(&own->tally, readings, &own->last.cost);
        counters_close(&counting);
    }
    if (own->last.trouble)
        return fail(at, own->one, own->last.trouble,
                    output_tail(at->errors) ? at->errors : at->output);
    return judge_output(at, own);
}

static bool run_once(stage *at, program *own) {
    return run_as(at, own, &own->command);
}

static bool warm_up(stage *at, program *own) {
    int runs = at->setup->warm_ups >= 0                        ? at->setup->warm_ups
               : (double)own->last.cost.wall_ns < SHORT_RUN_NS ? USUAL_WARM_UPS
                                                               : 0;
    while (runs > 0 && run_once(at, own))
        runs--;
    return runs == 0;
}

static bool build(stage *at, program *own) {
    uint64_t start = clock_wall_ns();
    progress_step("building %s", own->one->name);
    at->built = assist(at, own, &own->build, "--build", NULL) ? own : NULL;
    own->build_ns = (double)(clock_wall_ns() - start);
    return at->built != NULL;
}

static bool is_built(const stage *at, const program *own) {
    return at->built == own || !commands_build_in_place(at->setup, own->one->command);
}

static process_spec process_for(const stage *at, const program *own, const char *command,
                                bool through_shell) {
    if (!command)
        return (process_spec){0};
    process_spec spec = shell_process(command, through_shell);
    const settings *variables = &own->one->switches;
    for (const setting *set = variables->items; set < variables->items + variables->count; set++)
        text_list_add(&spec.environment,
                      *set->value ? text_format("%s=%s", set->name, set->value) : set->name);
    if (at->setup->build)
        text_list_add(&spec.environment, text_format(BUILD_DIR_VARIABLE "=%s", own->build_folder));
    return spec;
}

// Gives whether its folder is new.
static bool cast(stage *at, program *own, contender *one) {
    command_setup *setup = at->setup;
    bool fresh = text_list_add_new(&setup->built, one->name);
    size_t place = 0;
    while (strcmp(setup->built.items[place], one->name) != 0)
        place++;
    own->one = one;
    own->build_folder = text_format("%s/build%03zu", setup->folder, place);
    mkdir(own->build_folder, 0700);
    own->command = process_for(at, own, one->command, at->through_shell);
    own->prepare = process_for(at, own, setup->prepare, true);
    own->build = process_for(at, own, setup->build, true);
    own->check = process_for(at, own, setup->check, true);
    text_list_add(&own->check.environment, text_format("ASSAY_OUTPUT=%s", at->output));
    text_list_add(&own->check.environment, text_format("ASSAY_COMMAND=%s", one->command));
    return fresh;
}

static void identify(const stage *at, const program *own) {
    contender *one = own->one;
    const char *path = shell_program(one->command, BUILD_DIR_VARIABLE, own->build_folder);
    reason ignored;
    if (!path || binary_open_anew(&one->program, path, &ignored) != STATUS_OK)
        one->program = NULL;
    const binary *first = at->run->contenders[0].program;
    if (at->setup->build && one != at->run->contenders && first &&
        binary_equal(first, one->program))
        text_list_add(&one->warnings, "its program has the same bytes as the baseline's: the "
                                      "variable did nothing, or --build did not rebuild");
}

static void note_output(stage *at, const program *own) {
    command_setup *setup = at->setup;
    contender *one = own->one;
    if (setup->check)
        return;
    one->has_digest = true;
    one->digest = own->printed.digest;
    if (setup->expected_of) {
        if (own->errors_digest != setup->expected_errors)
            text_list_add(&one->warnings, "its stderr differs, which the gate does not judge");
        return;
    }
    rename(at->output, at->expected);
    setup->expected_of = one->name;
    setup->expected_errors = own->errors_digest;
    if (own->printed.lines == 0)
        text_list_add(&one->warnings, "it prints nothing, so its exit status is all that is "
                                      "checked; --check can look at what it writes");
}

static program *program_of(stage *at, const contender *one) {
    return &at->programs[one - at->run->contenders];
}

static void gate(void *context, contender *one) {
    stage *at = context;
    program *own = program_of(at, one);
    at->timing = false;
    bool fresh = cast(at, own, one);
    if (at->setup->build && (fresh || !is_built(at, own)) && !build(at, own))
        return;
    progress_step("gating %s", one->name);
    if (!run_once(at, own))
        return;
    identify(at, own);
    note_output(at, own);
    at->timing = true;
    warm_up(at, own);
}

static void begin_generation(race *heat) {
    stage *at = heat->place->context;
    const phase_reader *phases = &at->setup->phases;
    at->timing = true;
    for (size_t i = 0; i < phases->count; i++)
        if (!phases->patterns[i].matched)
            at->run->refused = text_format("--phase '%s' matches no line of stdout or stderr",
                                           phases->patterns[i].written);
    if (phases->assumed)
        text_list_add_new(&heat->log.members[0]->warnings,
                          "a phase's time names no unit, so it is taken as seconds; --phase-unit "
                          "changes that");
}

// After a build, runs go on for a part of its time, so that it is worth it.
static void take_turn(race *heat, size_t member) {
    stage *at = heat->place->context;
    program *own = program_of(at, heat->log.members[member]);
    if (!is_built(at, own) && !(build(at, own) && warm_up(at, own)))
        return;
    double least_ns = commands_build_in_place(at->setup, own->one->command) ? own->build_ns / 4 : 0;
    uint64_t start = clock_wall_ns();
    while (!at->run->refused && run_once(at, own)) {
        samples_add(&heat->log, member, &own->last.cost, &own->printed.phases, 1);
        if (own->last.peak_bytes > own->one->peak_bytes) {
            own->one->peak_bytes = own->last.peak_bytes;
            own->one->peak_is_a_bound = own->last.peak_is_a_bound;
        }
        if ((double)(clock_wall_ns() - start) >= least_ns)
            return;
    }
}

static void count_events(stage *at, program *own) {
    progress_step("counting %s", own->one->name);
    own->counted = true;
    uint64_t start = clock_wall_ns();
    while (run_once(at, own) && (double)(clock_wall_ns() - start) < COUNTED_NS) {
    }
    own->counted = false;
    if (own->tally.units > 0)
        events_conclude(&own->one->counts, at->run->events, &own->tally);
}

static void simulate(stage *at, program *own) {
    contender *one = own->one;
    progress_step("simulating %s", one->name);
    const char *parts = text_format("%s/profiles", at->setup->folder);
    mkdir(parts, 0700);
    process_spec spec = own->command;
    spec.program = at->cachegrind->valgrind;
    spec.arguments = cachegrind_words(at->cachegrind, parts, "/%p");
    text_list_add(&spec.arguments, "--trace-children=yes");
    text_list_add(&spec.arguments, "--log-file=/dev/null");
    text_list_extend(&spec.arguments, &own->command.arguments);
    if (run_as(at, own, &spec)) {
        text_list paths = matching_paths(parts, "*");
        one->raw_counts_path = text_format("%s.out", cachegrind_stem(at->cachegrind, at->run, one));
        reason why = {"cachegrind left no counts"};
        if (paths.count == 0 || profile_sum(one, &paths, NULL, 1, &why) != STATUS_OK)
            fail(at, one, text_format("%s", why.text), NULL);
    } else if (one->gate == GATE_FAIL) {
        one->reason = text_format("%s, under cachegrind", one->reason);
    }
    remove_folder(parts);
}

static void release(void *context, contender *one, bool stays) {
    stage *at = context;
    program *own = program_of(at, one);
    if (stays || one->gate != GATE_PASS || at->run->refused || interrupted())
        return;
    if (one->program && !at->setup->build && !at->setup->prepare && binary_changed(one->program))
        fail(at, one, text_format("%s changed during the run", one->program->path), NULL);
    else if (at->run->events && (is_built(at, own) || build(at, own)))
        count_events(at, own);
    else if (at->cachegrind && (is_built(at, own) || build(at, own)))
        simulate(at, own);
}

void commands_race(trial *run, const cachegrind_setup *cachegrind) {
    stage *at = keep(1, sizeof *at);
    at->run = run;
    at->setup = run->commands;
    at->cachegrind = cachegrind;
    at->output = text_format("%s/output", at->setup->folder);
    at->errors = text_format("%s/errors", at->setup->folder);
    at->expected = text_format("%s/expected", at->setup->folder);
    at->chatter = text_format("%s/chatter", at->setup->folder);
    // All or none, so that the shell's own time weighs on them alike.
    for (size_t i = 0; i < run->contender_count; i++)
        at->through_shell |= at->setup->build || !shell_is_needless(run->contenders[i].command);
    run->cores = threads_available();
    race_trial(run, &(venue){at, GENERATION_NS, GENERATION_NS, gate, take_turn, begin_generation,
                             NULL, release});
}
