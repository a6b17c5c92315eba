#include "cli/session.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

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

static bool saves_often(const session *work) {
    return work->given->json && !results_path_is_stream(work->given->json);
}

status session_open(session *work, const arguments *given, measurement what, text_list warnings,
                    reason *why) {
    const request *asked = &given->asked;
    *work = (session){.given = given, .what = what};
    work->out = given->json && results_path_is_stdout(given->json) ? stderr : stdout;
    bool simulated = what == MEASURE_COUNTS || given->cachegrind;
    if ((asked->cpus && confine_to_cpus(asked->cpus, why) != STATUS_OK) ||
        (simulated && set_up_cachegrind(&work->cachegrind, given, why) != STATUS_OK) ||
        (asked->counters &&
         set_up_counters(&work->events, asked->counters, &warnings, why) != STATUS_OK))
        return STATUS_BAD_INPUT;
    if (what != MEASURE_NOTHING && (CHECKED || HAVE_ASAN))
        text_list_add(&warnings, "this build has its checks on, so its figures mean little");
    for (size_t i = 0; i < warnings.count; i++)
        complain(text_format("warning: %s", warnings.items[i]));

    work->results = results_start(asked, given->line, &warnings);
    if (simulated)
        results_add_context(work->results, "simulated_caches",
                            work->cachegrind.geometry->description);
    // At once, so that a bad path costs no time.
    if (!saves_often(work) || results_save(work->results, given->json, why) == STATUS_OK)
        return STATUS_OK;
    json_decref(work->results);
    return STATUS_BAD_INPUT;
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
    if (run->commands || run->in_heats)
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
    }
    work->recorded++;
    results_add_trial(work->results, run, repeat_command(work, run));
    session_save(work);
}

void session_save(const session *work) {
    reason why;
    if (saves_often(work) && results_save(work->results, work->given->json, &why) != STATUS_OK)
        complain(text_format("%s; going on, and trying again later", why.text));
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
    if (!work->refused && !interrupted())
        results_complete(work->results);
    reason why;
    bool saved =
        !work->given->json || results_save(work->results, work->given->json, &why) == STATUS_OK;
    json_decref(work->results);
    if (!saved)
        return complain(why.text);
    if (work->output_error)
        return complain(text_format("cannot write the table: %s", strerror(work->output_error)));
    if (work->refused)
        return EXIT_USAGE;
    if (work->gates[GATE_FAIL])
        return EXIT_FAILED;
    return work->given->fail_if_slower && work->slower ? EXIT_SLOWER : EXIT_FINE;
}
