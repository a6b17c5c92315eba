#include "cli/session.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/check.h"
#include "harness/command.h"
#include "harness/events.h"
#include "harness/files.h"
#include "harness/interrupt.h"
#include "harness/places.h"
#include "harness/progress.h"
#include "harness/replay.h"
#include "report/counts.h"
#include "report/results.h"
#include "report/save.h"
#include "report/table.h"

static status set_up_cachegrind(cachegrind_setup *setup, const arguments *given, reason *why) {
    text_list valid = {0};
    for (const cache_geometry *geometry = cache_geometries; geometry->name; geometry++) {
        text_list_add(&valid, geometry->name);
        if (given->cache ? strcmp(given->cache, geometry->name) == 0 : !setup->geometry)
            setup->geometry = geometry;
    }
    if (!setup->geometry)
        return FAIL(why, STATUS_BAD_INPUT, "there is no cache '%s'; %s", given->cache,
                    text_suggest(given->cache, &valid));
    setup->valgrind = find_program("valgrind");
    if (!setup->valgrind)
        return FAIL(why, STATUS_BAD_INPUT, "valgrind is not installed; %s",
                    install_advice("valgrind", "cachegrind"));
    setup->folder = given->folder ? given->folder : work_folder("cachegrind");
    return make_folders(setup->folder, why);
}

static status confine_to_cpus(const char *list, reason *why) {
    cpu_set_t allowed, chosen;
    CPU_ZERO(&chosen);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot choose cores: %s", strerror(errno));
    text_list ranges = text_split(list, ',');
    for (size_t i = 0; i < ranges.count; i++) {
        text_list ends = text_split(ranges.items[i], '-');
        int64_t first, last;
        if (ends.count > 2 || !option_number(&first, ends.items[0]) ||
            !option_number(&last, ends.items[ends.count - 1]) || first > last)
            return FAIL(why, STATUS_BAD_INPUT, "--cpus takes a list such as 2,4-7, not '%s'", list);
        for (size_t core = (size_t)first; core <= (size_t)last; core++) {
            if (!CPU_ISSET(core, &allowed))
                return FAIL(why, STATUS_BAD_INPUT,
                            "core %zu is not among the %d that assay may use here", core,
                            CPU_COUNT(&allowed));
            CPU_SET(core, &chosen);
        }
    }
    if (sched_setaffinity(0, sizeof chosen, &chosen) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot choose cores: %s", strerror(errno));
    return STATUS_OK;
}

static status set_up_counters(event_list *events, const char *names, text_list *warnings,
                              reason *why) {
    processor cpu = processor_here();
    if (events_choose(events, &cpu, names, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    events_fit(events, cpu.group_size, events_probe_kernel);
    if (events->missing.count > 0)
        text_list_add(warnings, text_format("%s cannot be counted: %s",
                                            text_join(&events->missing, ", "), events->advice));
    return STATUS_OK;
}

// At once, so that a bad path costs no time. Earlier results stay until the new ones are complete.
static status claim_result_file(session *work, reason *why) {
    const char *path = work->given->json;
    if (!path || output_is_stream(path))
        return STATUS_OK;
    bool has_earlier = output_has_content(path);
    work->partial_path = has_earlier ? text_format("%s" PARTIAL_ENDING, path) : path;
    const output_file files[] = {{path, &results_format.kind},
                                 {work->partial_path, &results_format.kind}};
    text_list inputs = arguments_inputs(work->given);
    status outcome = outputs_check(files, has_earlier ? 2 : 1, &inputs, why);
    output_watch(path);
    return outcome;
}

status session_open(session *work, const arguments *given, measurement what, text_list warnings,
                    reason *why) {
    const request *asked = &given->asked;
    *work = (session){.given = given, .what = what};
    work->out = given->json && output_is_stdout(given->json) ? stderr : stdout;
    bool simulated = what == MEASURE_COUNTS || given->cachegrind;
    if (claim_result_file(work, why) != STATUS_OK ||
        (asked->cpus && confine_to_cpus(asked->cpus, why) != STATUS_OK) ||
        (simulated && set_up_cachegrind(&work->cachegrind, given, why) != STATUS_OK) ||
        (asked->counters &&
         set_up_counters(&work->events, asked->counters, &warnings, why) != STATUS_OK))
        return STATUS_BAD_INPUT;
    if (what != MEASURE_NOTHING && (CHECKED || HAVE_ASAN))
        text_list_add(&warnings, "this build has its checks on, so its figures mean little");
    const char *preload = getenv("LD_PRELOAD");
    if (preload && *preload && given->command != COMMAND_CMD && !given->program)
        text_list_add(&warnings, "workers do not inherit LD_PRELOAD; to measure an allocator, give "
                                 "its path as a variant");
    for (size_t i = 0; i < warnings.count; i++)
        complain(text_format("warning: %s", warnings.items[i]));

    work->results = results_start(asked, given->line, &warnings);
    if (simulated)
        results_add_context(work->results, "simulated_caches",
                            work->cachegrind.geometry->description);
    return STATUS_OK;
}

bool session_conduct(session *work, trial *run) {
    run->events = work->given->asked.counters ? &work->events : NULL;
    conduct_trial(run, work->what, work->cachegrind.geometry ? &work->cachegrind : NULL);
    progress_clear();
    if (run->refused && !interrupted()) {
        work->refused = true;
        complain(run->refused);
    }
    return !work->refused && !interrupted();
}

static const char *repeat_command(const session *work, const trial *run) {
    static const char *const verbs[] = {
        [MEASURE_NOTHING] = "check", [MEASURE_TIME] = "run", [MEASURE_COUNTS] = "cachegrind"};
    if (run->commands)
        return input_replay(&run->commands->input, work->given->line);
    if (run->in_heats)
        return work->given->line;
    text_list names = {0};
    for (size_t i = 0; i < run->contender_count; i++)
        text_list_add(&names, run->contenders[i].name);
    const char *line =
        replay_command(run, verbs[work->what], text_join(&names, ","), work->what == MEASURE_TIME);
    return work->given->cache ? text_format("%s --cache %s", line, work->given->cache) : line;
}

void session_record(session *work, const trial *run) {
    for (size_t i = 0; i < run->contender_count; i++) {
        work->gates[run->contenders[i].gate]++;
        work->slower += run->contenders[i].verdict == VERDICT_SLOWER;
        work->measured |=
            run->contenders[i].gate == GATE_PASS && (work->what == MEASURE_NOTHING || !run->empty);
    }
    work->recorded++;
    results_add_trial(work->results, run, repeat_command(work, run));
    session_save(work);
}

static status save_partial(session *work, reason *why) {
    status outcome = results_save(work->results, &results_format, work->partial_path, why);
    work->wrote_partial |= outcome == STATUS_OK;
    return outcome;
}

void session_save(session *work) {
    reason why;
    if (work->partial_path && save_partial(work, &why) != STATUS_OK)
        complain(text_format("%s; going on, and trying again later", why.text));
}

static status save_finally(session *work, reason *why) {
    const char *path = work->given->json;
    bool complete = !work->refused && !interrupted();
    if (complete)
        results_complete(work->results);
    if (!path)
        return STATUS_OK;
    bool replaces = work->partial_path && work->partial_path != path;
    // A run in which nothing could be measured or checked is no replacement for one that was.
    if (!replaces || (complete && (work->measured || work->gates[GATE_FAIL]))) {
        if (work->refused && !work->wrote_partial && work->partial_path)
            return STATUS_OK;
        status outcome = results_save(work->results, &results_format, path, why);
        if (outcome == STATUS_OK && replaces && work->wrote_partial)
            unlink(work->partial_path);
        return outcome;
    }
    if (!work->wrote_partial)
        return STATUS_OK;
    complain(text_format("%s keeps its earlier results; what this run finished is in %s", path,
                         work->partial_path));
    return save_partial(work, why);
}

static void flush_output(session *work) {
    if (fflush(work->out) != 0 && errno != EPIPE)
        work->output_error = errno;
}

void session_show(session *work, const trial *run) {
    table_print(work->out, run, work->given->verbose);
    counts_print(work->out, run);
    flush_output(work);
}

static void print_summary(const session *work) {
    const cachegrind_setup *cachegrind = &work->cachegrind;
    if (cachegrind->geometry)
        fprintf(work->out,
                "These are simulated counts, not time. Caches: %s (%s).\n"
                "Files for cg_annotate and KCachegrind are in %s\n",
                cachegrind->geometry->name, cachegrind->geometry->description,
                text_printable(cachegrind->folder));
    fprintf(work->out, "Gate: %zu passed, %zu failed, %zu skipped\n", work->gates[GATE_PASS],
            work->gates[GATE_FAIL], work->gates[GATE_SKIPPED]);
}

int session_close(session *work) {
    if (work->recorded > 0)
        print_summary(work);
    flush_output(work);
    reason why;
    bool saved = save_finally(work, &why) == STATUS_OK;
    json_decref(work->results);
    if (!saved)
        return complain(why.text);
    if (work->output_error)
        return complain(text_format("cannot write the table: %s", strerror(work->output_error)));
    if (work->refused)
        return EXIT_USAGE;
    if (work->gates[GATE_FAIL])
        return EXIT_FAILED;
    if (!work->measured && !interrupted())
        return complain(work->what == MEASURE_NOTHING ? "nothing was checked"
                                                      : "nothing was measured");
    return work->given->fail_if_slower && work->slower ? EXIT_SLOWER : EXIT_FINE;
}
