#include "harness/command.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/digest.h"
#include "base/threads.h"
#include "harness/events.h"
#include "harness/files.h"
#include "harness/interrupt.h"
#include "harness/launch.h"
#include "harness/output.h"
#include "harness/places.h"
#include "harness/preloads.h"
#include "harness/profile.h"
#include "harness/progress.h"
#include "harness/race.h"
#include "harness/shell.h"
#include "harness/variables.h"
#include "os/output_file.h"
#include "os/pause.h"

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
    bool has_orphans;
    event_tally tally;
    launch_result last;
    figures phases; // of the last run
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

status commands_open(command_setup *setup, const char *input, reason *why) {
    if (scratch_folder(&setup->folder, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return input_open(&setup->input, input, setup->folder, setup->stream_bytes, why);
}

void commands_close(command_setup *setup) {
    if (setup->folder)
        remove_folder(setup->folder);
    phases_close(&setup->phases);
}

bool commands_build_in_place(const command_setup *setup, const char *command) {
    return setup->build && !strstr(command, BUILD_DIR_VARIABLE);
}

static bool fail(const stage *at, contender *one, const char *why, const char *last_words) {
    if (interrupted())
        return false;
    one->gate = GATE_FAIL;
    one->reason = at->timing ? text_format("passed the gate, then in a later run: %s", why) : why;
    one->replay = input_replay(&at->setup->input, at->setup->line);
    one->last_words = last_words;
    return false;
}

// For what is no fault of a command, and leaves nothing to compare.
static bool refuse(const stage *at, const char *why) {
    at->run->refused = text_format("%s", why);
    return false;
}

// `what` names the helper command that had the trouble, or is "" for the command itself.
static bool report_trouble(const stage *at, contender *one, const char *what,
                           const launch_result *ran) {
    const char *why = text_format("%s%s%s", what, *what ? " " : "", ran->trouble);
    return ran->obstructed
               ? refuse(at, text_format("'%s' %s%s", one->name, *what ? "in " : "", why))
               : fail(at, one, why, ran->last_words);
}

// One of the user's untimed commands, if it was given.
static bool assist(const stage *at, const program *own, const process_spec *spec,
                   const char *option, const char *input) {
    if (!spec->program)
        return true;
    launch_result ran = launch(
        *spec, &(launch_options){input, at->chatter, .stream_bytes = at->setup->stream_bytes});
    return !ran.trouble || report_trouble(at, own->one, option, &ran);
}

static bool judge_output(stage *at, program *own) {
    command_setup *setup = at->setup;
    const char *difference = NULL;
    reason why;
    own->phases.count = 0;
    status outcome = output_read(&own->phases, NULL, &setup->phases, at->errors, &why);
    if (outcome == STATUS_OK && setup->expected_of)
        outcome = output_compare(&own->phases, &difference, &setup->phases, at->output,
                                 at->expected, &why);
    else if (outcome == STATUS_OK)
        outcome = output_read(&own->phases, setup->check ? NULL : &setup->expected_digest,
                              &setup->phases, at->output, &why);
    if (outcome != STATUS_OK)
        return refuse(at, why.text);
    if (!difference)
        return assist(at, own, &own->check, "--check", at->output);
    if (setup->input.file && !setup->prepare && binary_changed(setup->input.file))
        return refuse(at, text_format("%s changed during the run", setup->input.file->path));
    const char *whose = strcmp(setup->expected_of, own->one->name) == 0
                            ? "its own first run's"
                            : text_format("that of '%s'", setup->expected_of);
    return fail(at, own->one,
                text_format("its output differs from %s: %s (if it may, use --check or --phase)",
                            whose, difference),
                NULL);
}

static void launch_counted(stage *at, program *own, const process_spec *spec, double slowdown) {
    // Anew for each run, since the kernel may hand our own counters to a child, and they end with
    // it.
    counter_set counting = {0};
    if (own->counted)
        counters_open(&counting, at->run->events, true);
    own->last = input_launch(&at->setup->input, *spec,
                             (launch_options){NULL, at->output, at->errors,
                                              at->run->asked->timeout_seconds * slowdown,
                                              at->setup->stream_bytes, .awaits_orphans = true});
    if (own->counted) {
        event_reading readings[EVENTS_MAX] = {0};
        events_begin(&own->tally, readings);
        counters_read(&counting, readings);
        events_add(&own->tally, readings, &own->last.cost);
        counters_close(&counting);
    }
}

// Output that was cut off at its limit is wrong, if it has already gone past the expected end.
static bool has_overshot(const stage *at, const program *own) {
    struct stat output, expected;
    return own->last.flooded && at->setup->expected_of && at->setup->phases.count == 0 &&
           stat(at->output, &output) == 0 && stat(at->expected, &expected) == 0 &&
           output.st_size > expected.st_size;
}

static bool run_as(stage *at, program *own, const process_spec *spec, double slowdown) {
    do {
        if (!assist(at, own, &own->prepare, "--prepare", NULL))
            return false;
        launch_counted(at, own, spec, slowdown);
    } while (own->last.is_void);
    const char *loaders_words = at->timing ? NULL : preloads_failure(at->errors, at->setup->folder);
    if (loaders_words)
        return refuse(at, text_format("'%s' would run without its preload: %s", own->one->name,
                                      loaders_words));
    if (own->last.trouble && !has_overshot(at, own))
        return report_trouble(at, own->one, "", &own->last);
    if (own->last.orphan && !own->has_orphans)
        text_list_add(&own->one->warnings,
                      text_format("it left '%s' running, so its time lasts until that ended",
                                  own->last.orphan));
    own->has_orphans |= own->last.orphan != NULL;
    return judge_output(at, own);
}

static bool run_once(stage *at, program *own) {
    return run_as(at, own, &own->command, 1);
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
    uint64_t start = pause_clock_ns();
    progress_step("building %s", own->one->name);
    at->built = assist(at, own, &own->build, "--build", NULL) ? own : NULL;
    own->build_ns = (double)(pause_clock_ns() - start);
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
    uint64_t errors_digest = 0;
    if (setup->check)
        return;
    one->has_digest = true;
    one->digest = setup->expected_digest;
    output_read(&(figures){0}, &errors_digest, &setup->phases, at->errors, &(reason){""});
    if (setup->expected_of) {
        if (errors_digest != setup->expected_errors)
            text_list_add(&one->warnings, "its stderr differs, which the gate does not judge");
        return;
    }
    rename(at->output, at->expected);
    setup->expected_of = one->name;
    setup->expected_errors = errors_digest;
    if (one->digest == DIGEST_START)
        text_list_add(&one->warnings, "it prints nothing, so its exit status is all that is "
                                      "checked; --check can look at what it writes");
}

// A variable that a build takes is judged by the bytes that come of it.
static void warn_of_unread(const stage *at, contender *one) {
    const command_setup *setup = at->setup;
    for (size_t i = 0; i < one->switches.count && !setup->build; i++) {
        const char *name = one->switches.items[i].name;
        if (!is_read_by_libc(name) && !command_mentions(one->command, name) &&
            !(setup->prepare && command_mentions(setup->prepare, name)))
            text_list_add(&one->warnings,
                          text_format("nothing was seen to read %s, so that variable may do "
                                      "nothing: neither the command nor a file that it names has "
                                      "that word",
                                      name));
    }
}

static bool run_first(stage *at, program *own) {
    const contender *one = own->one;
    const char *set = settings_get(&one->switches, "LD_PRELOAD");
    const char *path = shell_program(one->command, BUILD_DIR_VARIABLE, own->build_folder);
    if (((set && *set) || text_starts_with(one->command, "LD_PRELOAD=")) && path &&
        program_ignores_preloads(path))
        return refuse(at, text_format("'%s' would run without its preload: %s is linked statically",
                                      one->name, path));
    process_spec spec = own->command;
    if (set || strstr(one->command, "LD_PRELOAD") ||
        (path && file_starts_with(path, "#!") && binary_has_word(path, "LD_PRELOAD")))
        preloads_trace(&spec, at->setup->folder);
    return run_as(at, own, &spec, 1);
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
    if (!run_first(at, own))
        return;
    identify(at, own);
    if (one == at->run->contenders) {
        warn_of_unread(at, one);
        if (fmin((double)at->run->cores, cgroup_cpus("")) <= 1)
            text_list_add(&one->warnings,
                          "only one CPU is allowed, so any threads and children take turns");
    }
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
    uint64_t start = pause_clock_ns();
    while (!at->run->refused && run_once(at, own)) {
        if (own->last.paused)
            continue;
        samples_add(&heat->log, member, &own->last.cost, &own->phases, 1);
        if (own->last.peak_bytes > own->one->peak_bytes) {
            own->one->peak_bytes = own->last.peak_bytes;
            own->one->peak_is_a_bound = own->last.peak_is_a_bound;
        }
        if ((double)(pause_clock_ns() - start) >= least_ns)
            return;
    }
}

static void count_events(stage *at, program *own) {
    progress_step("counting %s", own->one->name);
    own->counted = true;
    uint64_t start = pause_clock_ns();
    while (run_once(at, own) && (double)(pause_clock_ns() - start) < COUNTED_NS) {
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
    text_list_add(&spec.arguments, "--log-file=/dev/null");
    text_list_extend(&spec.arguments, &own->command.arguments);
    if (run_as(at, own, &spec, WRAPPED_SLOWDOWN)) {
        text_list paths = matching_paths(parts, "*");
        one->raw_counts_path = text_format("%s.out", cachegrind_stem(at->cachegrind, at->run, one));
        reason why = {"cachegrind left no counts"};
        if (paths.count == 0 || profile_sum(one, &paths, NULL, 1, &why) != STATUS_OK)
            refuse(at, text_format("%s; is the disk full?", why.text));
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
