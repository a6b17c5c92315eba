#include "cli/cluster.h"

#include "cli/session.h"
#include "cluster/gather.h"
#include "os/progress.h"
#include "process/interrupt.h"

static const char *collect_line(const cluster_run *run) {
    return text_format("assay collect %s", text_shell_word(run->folder));
}

static const char *how_to_go_on(const cluster_run *run) {
    return text_format("the run is not over; `%s` picks it up", collect_line(run));
}

static bool holds_result_of(const cluster_run *run, const char *path) {
    json_t *earlier;
    bool holds = results_load(&earlier, path, &(reason){""}) == STATUS_OK &&
                 has_text(json_object_get(earlier, "context"), "cluster_run", run->name);
    json_decref(earlier);
    return holds;
}

// Where the first command was to put it, unless something else has been put there since.
static const char *usual_result_path(const cluster_run *run) {
    const char *path = path_from_json(json_object_get(run->described, "json"));
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat file, begun;
    bool is_free =
        *path && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
        (stat(path, &file) != 0 ||
         (stat(folder_path(run, "job.sh"), &begun) == 0 && file.st_mtime < begun.st_mtime) ||
         holds_result_of(run, path));
    return is_free ? path : folder_path(run, "results.json");
}

static void explain_absences(const cluster_run *run, const gathering *all) {
    enum { EXCUSES_SHOWN = 5 };
    const char *excuse;
    json_t *count;
    size_t shown = 0;
    json_object_foreach (all->excuses, excuse, count) {
        if (shown++ < EXCUSES_SHOWN)
            notify(
                text_format("%s of %zu tasks not run: %s", scalar_text(count), run->tasks, excuse));
    }
    if (shown > EXCUSES_SHOWN)
        notify(text_format("the result file has %zu more such reasons", shown - EXCUSES_SHOWN));
    if (all->unfinished)
        notify(how_to_go_on(run));
    else if (all->retriable)
        notify(text_format("`%s --retry` submits those again", collect_line(run)));
}

int cluster_collect(const cluster_run *run, watch_options how) {
    session work;
    reason why;
    bool chose_path = given.json;
    given.json = chose_path ? given.json : usual_result_path(run);
    given.asked.options.kind = get_flag(run->described, "timed") ? RUN_TIME : RUN_CHECK;
    given.asked.options.needs_verdict = get_flag(run->described, "needs_verdict");
    if (session_claim(&work, &why) != STATUS_OK)
        return complain(why.text);
    const char **excuses;
    if (watch_run(&excuses, run, how, &why) != STATUS_OK)
        notify(why.text);
    if (!folder_holds_run(run->folder))
        return complain(text_format("%s is gone or cannot be read", run->folder));
    if (interrupted() && !interrupted_by_key())
        return complain(how_to_go_on(run));
    gathering all = gather(run, excuses);
    // An earlier look at the same run has nothing that this one lacks.
    if (all.finished < run->tasks && work.partial_path && holds_result_of(run, given.json))
        work.partial_path = given.json;
    session_adopt(&work, all.result, all.finished < run->tasks);
    int exit_status = session_close(&work, STATUS_OK, &why);
    explain_absences(run, &all);
    if (!chose_path && work.saved_at)
        fprintf(stderr, "The result is in %s\n", text_printable(work.saved_at));
    return exit_status;
}

static int follow(const cluster_run *run) {
    fprintf(stderr,
            "Submitted %zu task%s as the job %s. Ctrl-C cancels the run. If you leave it, go on "
            "with:\n  %s\n",
            run->tasks, run->tasks == 1 ? "" : "s", run->name, text_printable(collect_line(run)));
    return given.detach ? EXIT_FINE : cluster_collect(run, (watch_options){.just_submitted = true});
}

// A path that cannot be written is refused before anything is submitted.
int cluster_run_plan(const plan *whole, bool ablates) {
    cluster_run run;
    reason why;
    return session_claim(&(session){0}, &why) == STATUS_OK &&
                   launch_plan(&run, &given.cluster, whole, ablates, &why) == STATUS_OK
               ? follow(&run)
               : complain(why.text);
}

int cluster_run_fuzzers(const fuzz_request *wanted) {
    cluster_run run;
    reason why;
    given.cluster.folder = wanted->folder;
    return session_claim(&(session){0}, &why) == STATUS_OK &&
                   launch_fuzzers(&run, &given.cluster, &given.asked.options, wanted, &why) ==
                       STATUS_OK
               ? follow(&run)
               : complain(why.text);
}
