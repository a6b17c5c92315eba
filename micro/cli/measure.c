// check, run and cachegrind.
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "base/check.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "harness/interrupt.h"
#include "harness/plan.h"
#include "harness/progress.h"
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
        return FAIL(why, STATUS_BAD_INPUT,
                    "valgrind is not installed; `scripts/setup cachegrind` installs it");
    setup->folder = given->folder ? given->folder : beside_executable("cachegrind");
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

typedef struct {
    size_t gates[GATE_SKIPPED + 1];
    size_t slower, trials;
    bool refused;
} tally;

static void count_outcomes(tally *all, const trial *run) {
    all->trials++;
    for (size_t i = 0; i < run->contender_count; i++) {
        all->gates[run->contenders[i].gate]++;
        all->slower += run->contenders[i].verdict == VERDICT_SLOWER;
    }
}

static void print_summary(FILE *out, const tally *all, const plan *work,
                          const cachegrind_setup *cachegrind) {
    if (cachegrind->geometry)
        fprintf(out,
                "These are simulated counts, not time. Caches: %s (%s).\n"
                "Files for cg_annotate and KCachegrind are in %s\n",
                cachegrind->geometry->name, cachegrind->geometry->description,
                text_printable(cachegrind->folder));
    if (all->trials < work->count)
        fprintf(out, "Stopped after %zu of %zu cases. ", all->trials, work->count);
    fprintf(out, "Gate: %zu passed, %zu failed, %zu skipped\n", all->gates[GATE_PASS],
            all->gates[GATE_FAIL], all->gates[GATE_SKIPPED]);
}

static int run_plan(const arguments *given, const plan *work, measurement what,
                    const cachegrind_setup *cachegrind, json_t *results) {
    // The file is saved at once, so that a bad path costs no time, and then after every trial.
    bool saves_often = given->json && !results_path_is_stream(given->json);
    reason why;
    if (saves_often && results_save(results, given->json, &why) != STATUS_OK)
        return complain(why.text);
    FILE *out = given->json && results_path_is_stdout(given->json) ? stderr : stdout;
    int output_error = 0;
    tally all = {0};
    double seconds = 0;
    for (size_t i = 0; i < work->count && what == MEASURE_TIME; i++)
        seconds += trial_seconds(&work->trials[i]);
    progress_plan(work->count, seconds / (double)work->count);
    for (trial *run = work->trials; run < work->trials + work->count; run++) {
        progress_next_trial(trial_title(run));
        conduct_trial(run, what, cachegrind);
        progress_clear();
        if (interrupted())
            break;
        if (run->refused) {
            all.refused = true;
            complain(run->refused);
            break;
        }
        count_outcomes(&all, run);
        results_add_trial(results, run);
        if (saves_often && results_save(results, given->json, &why) != STATUS_OK)
            complain(text_format("%s; going on, and trying again after the next case", why.text));
        table_print(out, run, given->verbose);
        if (what == MEASURE_COUNTS)
            counts_print(out, run);
        if (fflush(out) != 0 && errno != EPIPE)
            output_error = errno;
    }
    if (all.trials > 0 || !all.refused)
        print_summary(out, &all, work, cachegrind);
    if (all.trials == work->count)
        results_complete(results);
    if (given->json && results_save(results, given->json, &why) != STATUS_OK)
        return complain(why.text);
    if (output_error)
        return complain(text_format("cannot write the table: %s", strerror(output_error)));
    if (all.refused)
        return EXIT_USAGE;
    if (all.gates[GATE_FAIL])
        return EXIT_FAILED;
    return given->fail_if_slower && all.slower ? EXIT_SLOWER : EXIT_FINE;
}

int command_measure(const arguments *given, measurement what) {
    const request asked = given->asked;
    plan work;
    cachegrind_setup cachegrind = {0};
    reason why;
    if (plan_make(&work, &asked, &why) != STATUS_OK ||
        (asked.cpus && confine_to_cpus(asked.cpus, &why) != STATUS_OK) ||
        (what == MEASURE_COUNTS && set_up_cachegrind(&cachegrind, given, &why) != STATUS_OK))
        return complain(why.text);
    if (what != MEASURE_NOTHING && (CHECKED || HAVE_ASAN))
        text_list_add(&work.warnings, "this build has its checks on, so its figures mean little");
    for (size_t i = 0; i < work.warnings.count; i++)
        complain(text_format("warning: %s", work.warnings.items[i]));

    json_t *results = results_start(&asked, given->line, &work.warnings);
    if (cachegrind.geometry)
        results_add_context(results, "simulated_caches", cachegrind.geometry->description);
    int exit_status = run_plan(given, &work, what, &cachegrind, results);
    json_decref(results);
    return exit_status;
}
