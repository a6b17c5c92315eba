#include "fuzzing/afl.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/numbers.h"
#include "os/files.h"
#include "os/places.h"

enum { STOP_WAITS = 1200, WAIT_MS = 10, INPUT_BYTES_USUAL = 1024 };

// So that it runs in a container as it comes: no say over core dumps, the governor or the cores.
static const char *const afl_settings[] = {
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
    "AFL_SKIP_CPUFREQ=1",
    "AFL_NO_AFFINITY=1",
    "AFL_NO_UI=1",
    "AFL_NO_COLOR=1",
    "AFL_AUTORESUME=1",
    "AFL_FAST_CAL=1",
    "AFL_IMPORT_FIRST=1",
    "AFL_SYNC_TIME=1",
    "AFL_IGNORE_UNKNOWN_ENVS=1", // 4.00 knows neither that one nor AFL_INPUT_LEN_MAX
    "AFL_HANG_TMOUT=10000",
    "ASAN_OPTIONS",
    "UBSAN_OPTIONS",
};

static const char *fuzzer_name(const fuzz_target *target, size_t job) {
    return text_format("%s%zu", target->member, job + 1);
}

text_list afl_own_paths(const fuzz_target *target, const char *pattern) {
    return matching_paths(target->work, text_format("%s%s", target->member, pattern));
}

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// 0 if there is no such file.
static uint64_t changed_at(const char *path) {
    struct stat facts;
    return path && stat(path, &facts) == 0 ? nanoseconds(facts.st_ctim) : 0;
}

static const char *figures_path(const fuzz_target *target, size_t job) {
    return text_format("%s/%s/fuzzer_stats", target->work, fuzzer_name(target, job));
}

bool afl_queue_is_untried(const fuzz_target *target) {
    return max_size(changed_at(target->replayer), changed_at(target->library)) >=
           changed_at(figures_path(target, 0));
}

bool afl_is_fuzzing(const afl_session *session) {
    return changed_at(figures_path(session->target, 0)) > session->written_before;
}

static double statistic(const afl_session *session, size_t job, const char *name) {
    return strtod(read_field(figures_path(session->target, job), name), NULL);
}

afl_progress afl_read_progress(const afl_session *session) {
    afl_progress now = {-session->runs_before,
                        (double)afl_own_paths(session->target, "1/queue/id*").count,
                        statistic(session, 0, "edges_found"), statistic(session, 0, "stability"),
                        statistic(session, 0, "corpus_imported")};
    for (size_t job = 0; job < session->jobs; job++)
        now.runs += statistic(session, job, "execs_done");
    return now;
}

const char *afl_program(void) {
    const char *shipped = beside_executable(AFL_PROGRAM);
    return access(shipped, X_OK) == 0 ? shipped : find_program(AFL_PROGRAM);
}

status afl_check_ready(const fuzz_target *target, reason *why) {
    const char *program = text_format("%s.afl", target->programs);
    if (access(program, X_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%1$s is not built for AFL++; `scripts/fuzz %1$s` builds and runs it",
                    target->name);
    if (!afl_program())
        return FAIL(why, STATUS_BAD_INPUT, "AFL++ is not installed; %s",
                    install_advice("afl++", "fuzzers"));
    return fuzz_check_fresh(target, program, why);
}

// AFL++ cuts every input to this, so it leaves room for the corpus.
static size_t input_bytes_max(const char *corpus) {
    text_list files = matching_paths(corpus, "*");
    size_t most = INPUT_BYTES_USUAL;
    struct stat facts;
    for (size_t i = 0; i < files.count; i++)
        if (stat(files.items[i], &facts) == 0)
            most = max_size(most, (size_t)facts.st_size * 5 / 4);
    return most;
}

static pid_t start_fuzzer(const afl_session *session, size_t job) {
    const fuzz_target *target = session->target;
    // Only the first logs comparisons; the others share what that finds. The last word is how many
    // inputs one process runs.
    const char *words[] = {afl_program(),
                           "-i",
                           target->corpus,
                           "-o",
                           target->work,
                           "-S",
                           fuzzer_name(target, job),
                           "-t",
                           "1000",
                           "-m",
                           "none",
                           job == 0 ? "-c" : "-p",
                           job == 0 ? text_format("%s.cmplog", target->programs) : "explore",
                           "--",
                           text_format("%s.afl", target->programs),
                           target->is->own_allocator ? "-1" : NULL,
                           NULL};
    const fuzz_target abridging = fuzz_target_abridging(target);
    process_spec spec = fuzz_process(&abridging, words);
    for (size_t i = 0; i < COUNT_OF(afl_settings); i++)
        text_list_add(&spec.environment, afl_settings[i]);
    text_list_add(&spec.environment,
                  text_format("AFL_INPUT_LEN_MAX=%zu", input_bytes_max(target->corpus)));
    if (session->scratch) {
        const char *own = text_format("%s/%zu", session->scratch, job);
        mkdir(own, 0700);
        text_list_add(&spec.environment, text_format("AFL_TMPDIR=%s", own));
    }
    return fuzz_start(spec, text_format("%s/%s.log", target->work, fuzzer_name(target, job)));
}

status afl_start(afl_session *session, size_t jobs, reason *why) {
    // AFL++ would set old findings aside too, but not before we had taken them for new ones.
    text_list old = afl_own_paths(session->target, "*/[ch]*s/id*");
    for (size_t i = 0; i < old.count; i++)
        if (rename(old.items[i],
                   fuzz_own_file(session->target,
                                 text_format("earlier-%zu-%zu", (size_t)time(NULL), i))) != 0)
            return FAIL(why, STATUS_BAD_INPUT, "cannot move %s: %s", old.items[i], strerror(errno));
    if (*session->target->member && scratch_folder(&session->scratch, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    session->jobs = jobs;
    session->written_before = changed_at(figures_path(session->target, 0));
    session->runs_before = afl_read_progress(session).runs;
    for (size_t job = 0; job < jobs; job++) {
        session->fuzzers[job] = start_fuzzer(session, job);
        if (session->fuzzers[job] < 0) {
            reason_set(why, "cannot start AFL++: %s", strerror(errno));
            afl_stop(session);
            return STATUS_BAD_INPUT;
        }
    }
    return STATUS_OK;
}

bool afl_is_running(const afl_session *session) {
    for (size_t job = 0; job < session->jobs; job++)
        if (process_has_ended(session->fuzzers[job]))
            return false;
    return true;
}

// AFL++ saves its work when it is asked to stop.
void afl_stop(afl_session *session) {
    for (size_t job = 0; job < session->jobs; job++)
        if (session->fuzzers[job] > 0)
            kill(session->fuzzers[job], SIGINT);
    for (size_t job = 0, waits = 0; job < session->jobs; job++) {
        pid_t child = session->fuzzers[job];
        for (; child > 0 && !process_has_ended(child) && waits < STOP_WAITS; waits++)
            poll(NULL, 0, WAIT_MS);
        if (child > 0)
            process_reap(child, NULL);
        session->fuzzers[job] = 0;
    }
    if (session->scratch)
        remove_folder(session->scratch);
}

// Figures are written every minute, and both times are by the file server's clock.
void afl_depose_dead_main(const afl_session *session) {
    static const uint64_t SILENCE_NS = UINT64_C(300) * 1000000000;
    text_list marks = matching_paths(session->target->work, "*/is_main_node");
    for (size_t i = 0; i < marks.count; i++) {
        g_autofree char *folder = g_path_get_dirname(marks.items[i]);
        uint64_t heard = max_size(changed_at(marks.items[i]),
                                  changed_at(text_format("%s/fuzzer_stats", folder)));
        if (heard + SILENCE_NS < changed_at(figures_path(session->target, 0)))
            unlink(marks.items[i]);
    }
}

text_list afl_new_edge_inputs(const afl_session *session) {
    text_list all = afl_own_paths(session->target, "*/queue/id*+cov"), found = {0};
    struct stat facts;
    // Resuming links each input anew, which leaves only this time as it was.
    for (size_t i = 0; i < all.count; i++)
        if (!strstr(all.items[i], ",sync:") && stat(all.items[i], &facts) == 0 &&
            nanoseconds(facts.st_mtim) > session->written_before)
            text_list_add(&found, all.items[i]);
    return found;
}

const char *afl_finding(const afl_session *session) {
    text_list found = afl_own_paths(session->target, "*/crashes/id*");
    if (found.count == 0)
        found = afl_own_paths(session->target, "*/hangs/id*");
    return found.count ? found.items[0] : NULL;
}
