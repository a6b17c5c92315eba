#include "run/programs/program.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/digest.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "process/pause.h"
#include "process/shell.h"
#include "run/programs/output.h"
#include "run/programs/preloads.h"
#include "run/variables.h"

static process_spec process_for(const program *own, const char *command, bool through_shell) {
    if (!command)
        return (process_spec){0};
    process_spec spec = shell_process_in(
        command, through_shell, own->variant->planned->folder ?: own->run->whole->programs.folder);
    text_list_extend(&spec.environment, &own->variant->planned->environment);
    if (own->run->whole->programs.build)
        text_list_add(&spec.environment, text_format(BUILD_DIR_VARIABLE "=%s", own->build_folder));
    return spec;
}

void program_open(program *own, case_run *run, variant_run *one, bool through_shell) {
    const program_options *options = &run->whole->programs;
    program_cache *cache = run->shared->programs;
    *own = (program){run, one};
    if (options->build) {
        own->is_new = text_list_add_new(&cache->built, one->planned->name);
        size_t place = 0;
        while (strcmp(cache->built.items[place], one->planned->name) != 0)
            place++;
        own->build_folder = text_format("%s/build%03zu", cache->folder, place);
        mkdir(own->build_folder, 0700);
    }
    own->command = process_for(own, one->planned->command, through_shell);
    own->prepare = process_for(own, options->prepare, true);
    own->build = process_for(own, options->build, true);
    own->check = process_for(own, options->check, true);
    own->tidy = process_for(own, options->tidy, true);
    // An allocator under test must not run the check that judges it.
    if (one->planned->preload) {
        text_list_add(&own->prepare.environment, "LD_PRELOAD");
        text_list_add(&own->check.environment, "LD_PRELOAD");
        text_list_add(&own->tidy.environment, "LD_PRELOAD");
    }
    text_list_add(&own->tidy.environment, text_format("ASSAY_OUTPUT=%s", cache->output));
    text_list_add(&own->check.environment, text_format("ASSAY_OUTPUT=%s", cache->output));
    text_list_add(&own->check.environment, text_format("ASSAY_COMMAND=%s", one->planned->command));
}

bool program_fail(program *own, const char *why, const char *last_words) {
    gate_report *report = &own->variant->gate;
    if (interrupted())
        return false;
    report->outcome = GATE_FAIL;
    report->reason =
        own->passed_gate ? text_format("passed the gate, then in a later run: %s", why) : why;
    report->replay =
        input_replay(&own->run->shared->programs->input, own->run->whole->options.line);
    report->last_words = last_words;
    return false;
}

// For what is no fault of a command, and leaves nothing to compare.
static bool refuse(const program *own, const char *why) {
    own->run->refused = text_format("%s", why);
    return false;
}

// `helper` is the option whose command had the trouble, or NULL for the command itself.
static bool report_trouble(program *own, const char *helper, const launch_result *ran) {
    enum { SHELL_SIGNAL_BASE = 128 };
    // A shell reports its child's signal as a status.
    int number =
        WIFEXITED(ran->wait_status) ? WEXITSTATUS(ran->wait_status) - SHELL_SIGNAL_BASE : 0;
    bool relayed = number > 0 && number < NSIG && own->run->whole->programs.judges_ending_alone &&
                   strcmp(own->command.program, "/bin/sh") == 0;
    const char *why = relayed ? process_describe_end(number) : ran->trouble;
    if (ran->obstructed)
        return refuse(own, text_format("'%s' %s%s", own->variant->planned->name,
                                       helper ? text_format("in %s ", helper) : "", ran->trouble));
    own->variant->gate.ending = ending_of(relayed ? number : ran->wait_status, ran->hung);
    return program_fail(own, helper ? text_format("%s %s", helper, why) : why, ran->last_words);
}

static uint64_t stream_bytes(const program *own) {
    return (uint64_t)own->run->whole->programs.stream_mib << 20;
}

// One of the user's untimed commands, if it was given.
static bool run_helper(program *own, const process_spec *spec, const char *option,
                       const char *input) {
    if (!spec->program)
        return true;
    launch_result ran = launch(*spec, &(launch_options){input, own->run->shared->programs->chatter,
                                                        .stream_bytes = stream_bytes(own)});
    return !ran.trouble || report_trouble(own, option, &ran);
}

bool program_build(program *own) {
    uint64_t start = pause_clock_ns();
    progress_step("building %s", own->variant->planned->name);
    bool built = run_helper(own, &own->build, "--build", NULL);
    own->build_ns = (double)(pause_clock_ns() - start);
    return built;
}

static bool judge_output(program *own) {
    program_cache *cache = own->run->shared->programs;
    const char *difference = NULL;
    reason why;
    own->phases.count = 0;
    if (!run_helper(own, &own->tidy, "sorting its output", NULL))
        return false;
    status outcome = output_read(&own->phases, NULL, &cache->phases, cache->errors, &why);
    if (outcome == STATUS_OK && cache->expected_of)
        outcome = output_compare(&own->phases, &difference, &cache->phases, cache->output,
                                 cache->expected, &why);
    else if (outcome == STATUS_OK)
        outcome = output_read(&own->phases, own->check.program ? NULL : &cache->expected_digest,
                              &cache->phases, cache->output, &why);
    if (outcome != STATUS_OK)
        return refuse(own, why.text);
    if (!difference)
        return run_helper(own, &own->check, "--check", cache->output);
    if (cache->input.file && !own->prepare.program && binary_changed(cache->input.file))
        return refuse(own, text_format("%s changed during the run", cache->input.file->path));
    const char *whose = strcmp(cache->expected_of, own->variant->planned->name) == 0
                            ? "its own first run's"
                            : text_format("that of '%s'", cache->expected_of);
    const char *advice =
        own->run->planned->declared->is_suite ? "" : " (if it may, use --check or --phase)";
    return program_fail(
        own, text_format("its output differs from %s: %s%s", whose, difference, advice), NULL);
}

static void launch_counted(program *own, const process_spec *spec, double time_factor) {
    program_cache *cache = own->run->shared->programs;
    // Anew for each run, since the kernel may hand our own counters to a child, and they end with
    // it.
    counter_set counting = {0};
    if (own->events)
        counters_open(&counting, own->events, true);
    // The last run's time holds what was planted in it too.
    const batch_cost *last = &own->last.cost;
    double share = own->variant->planned->planted.share,
           planted_ns = share / (1 + share) * (double)(last->waits ? last->wall_ns : last->cpu_ns);
    own->last = input_launch(
        &cache->input, *spec,
        (launch_options){NULL, cache->output, cache->errors,
                         own->run->whole->options.timeout_seconds * time_factor, stream_bytes(own),
                         .awaits_orphans = !own->run->whole->programs.judges_ending_alone,
                         .planted_ns = (uint64_t)planted_ns});
    if (own->events) {
        event_reading counted[EVENTS_MAX] = {0};
        events_begin(own->tally, counted);
        counters_read(&counting, counted);
        events_add(own->tally, counted, &own->last.cost);
        counters_close(&counting);
    }
}

// Output that was cut off at its limit is wrong, if it has already gone past the expected end.
static bool has_overshot(const program *own) {
    const program_cache *cache = own->run->shared->programs;
    struct stat output, expected;
    return own->last.flooded && cache->expected_of && cache->phases.count == 0 &&
           stat(cache->output, &output) == 0 && stat(cache->expected, &expected) == 0 &&
           output.st_size > expected.st_size;
}

static bool refuse_preload(const program *own, const char *cause) {
    return refuse(own, text_format("'%s' would run without its preload: %s",
                                   own->variant->planned->name, cause));
}

bool program_run(program *own, const process_spec *spec, double time_factor) {
    const program_cache *cache = own->run->shared->programs;
    do {
        if (!run_helper(own, &own->prepare, "--prepare", NULL))
            return false;
        launch_counted(own, spec, time_factor);
    } while (own->last.is_void);
    const char *loaders_words =
        own->passed_gate ? NULL : preloads_failure(cache->errors, cache->folder);
    if (loaders_words)
        return refuse_preload(own, loaders_words);
    if (own->last.trouble && !has_overshot(own))
        return report_trouble(own, NULL, &own->last);
    if (own->last.orphan && !own->has_orphans && !own->run->whole->programs.server)
        text_list_add(&own->variant->gate.warnings,
                      text_format("it left '%s' running, so its time lasts until that ended",
                                  own->last.orphan));
    own->has_orphans |= own->last.orphan != NULL;
    return own->run->whole->programs.judges_ending_alone || judge_output(own);
}

static void identify(const program *own, const char *path) {
    variant_run *one = own->variant, *first = own->run->variants;
    if (!path || binary_open_anew(&one->provider, path, &(reason){""}) != STATUS_OK)
        one->provider = NULL;
    if (own->build.program && one != first && first->provider &&
        binary_equal(first->provider, one->provider))
        text_list_add(&one->gate.warnings, "its program has the same bytes as the baseline's: the "
                                           "variable did nothing, or --build did not rebuild");
}

static void note_output(const program *own) {
    program_cache *cache = own->run->shared->programs;
    variant_run *one = own->variant;
    uint64_t errors_digest = 0;
    set_text(one->findings, "digest", text_format("%016" PRIx64, cache->expected_digest));
    output_read(&(readings){0}, &errors_digest, &cache->phases, cache->errors, &(reason){""});
    if (cache->expected_of) {
        // A server's log has the time of day.
        if (errors_digest != cache->expected_errors && !own->run->whole->programs.server)
            text_list_add(&one->gate.warnings, "its stderr differs, which the gate does not judge");
        return;
    }
    rename(cache->output, cache->expected);
    cache->expected_of = one->planned->name;
    cache->expected_errors = errors_digest;
    if (cache->expected_digest == DIGEST_START)
        text_list_add(&one->gate.warnings, "it prints nothing, so its exit status is all that is "
                                           "checked; --check can look at what it writes");
}

// A variable that a build takes is judged by the bytes that come of it.
static void warn_of_unread(const program *own) {
    const variant_plan *planned = own->variant->planned;
    const char *prepare = own->run->whole->programs.prepare;
    for (size_t i = 0; i < planned->environment.count && !own->build.program; i++) {
        const char *name = text_split(planned->environment.items[i], '=').items[0];
        if (!is_read_by_libc(name) && !command_mentions(planned->command, name) &&
            !(prepare && command_mentions(prepare, name)))
            text_list_add(&own->variant->gate.warnings,
                          text_format("nothing was seen to read %s, so that variable may do "
                                      "nothing: neither the command nor a file that it names has "
                                      "that word",
                                      name));
    }
}

bool program_gate(program *own) {
    const variant_plan *planned = own->variant->planned;
    const char *path =
        shell_program(shell_anchored(planned->command, planned->folder), BUILD_DIR_VARIABLE,
                      own->build_folder ? own->build_folder : "");
    const char *assignment = strstr(planned->command, "LD_PRELOAD="),
               *preloaded = assignment ? shell_program(assignment, BUILD_DIR_VARIABLE, "") : NULL;
    bool by_switch = false;
    for (size_t i = 0; i < planned->environment.count; i++)
        by_switch |= g_str_has_prefix(planned->environment.items[i], "LD_PRELOAD=");
    preloaded = by_switch ? path : preloaded;
    if (preloaded && program_ignores_preloads(preloaded))
        return refuse_preload(own, text_format("%s is linked statically", preloaded));
    process_spec spec = own->command;
    if (by_switch || command_mentions(planned->command, "LD_PRELOAD"))
        preloads_trace(&spec, own->run->shared->programs->folder);
    progress_step("gating %s", planned->name);
    if (!program_run(own, &spec, 1))
        return false;
    own->passed_gate = true;
    if (own->run->whole->programs.judges_ending_alone)
        return true;
    identify(own, own->run->whole->programs.server ?: path);
    if (own->variant == own->run->variants && !planned->declared && !planned->preload)
        warn_of_unread(own);
    if (!own->check.program)
        note_output(own);
    return true;
}
