#include "cli/afl.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/binary.h"
#include "harness/files.h"
#include "harness/interrupt.h"
#include "harness/process.h"

static const double HANG_SECONDS = 10, STOP_SECONDS = 5, REPLAY_ALL_SECONDS = 120;

// Its output goes to the file `log`. `words` and `settings` end with NULL.
static pid_t launch(const char *log, const char *const *words, const char *const *settings) {
    process_spec spec = {.program = words[0]};
    for (; *words; words++)
        text_list_add(&spec.arguments, *words);
    for (; *settings; settings++)
        text_list_add(&spec.environment, *settings);
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    spec.descriptors[STDOUT_FILENO] = spec.descriptors[STDERR_FILENO] = output;
    pid_t child = output < 0 || !spec.program ? -1 : process_start(&spec);
    if (output >= 0)
        close(output);
    return child;
}

static bool ends_within(pid_t child, double seconds, bool interruptible) {
    for (uint64_t start = clock_wall_ns(); !process_has_ended(child); poll(NULL, 0, 10))
        if ((double)(clock_wall_ns() - start) / 1e9 > seconds || (interruptible && interrupted()))
            return false;
    return true;
}

// AFL++'s programs save their work when they are asked to stop.
static void stop_gently(pid_t child) {
    kill(child, SIGINT);
    ends_within(child, STOP_SECONDS, false);
    process_reap(child, NULL);
}

// So that it runs in a container as it comes: no say over core dumps, the governor or the cores.
static const char *const afl_settings[] = {
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
    "AFL_SKIP_CPUFREQ=1",
    "AFL_NO_AFFINITY=1",
    "AFL_NO_UI=1",
    "AFL_NO_COLOR=1",
    "AFL_AUTORESUME=1",
    "AFL_FAST_CAL=1",
    "AFL_HANG_TMOUT=10000",
    "ASAN_OPTIONS",
    "UBSAN_OPTIONS",
    "ASSAY_FUZZ_TRACE",
    "LD_PRELOAD",
    NULL,
};

static const char *fuzzer_name(size_t job) {
    return text_format("%zu", job + 1);
}

static double statistic(const afl_session *session, size_t job, const char *name) {
    text_list lines =
        read_lines(text_format("%s/%s/fuzzer_stats", session->work, fuzzer_name(job)));
    for (size_t i = 0; i < lines.count; i++)
        if (strncmp(lines.items[i], name, strlen(name)) == 0 && strchr(lines.items[i], ':'))
            return strtod(strchr(lines.items[i], ':') + 1, NULL);
    return 0;
}

afl_progress afl_read_progress(const afl_session *session) {
    afl_progress now = {-session->runs_before,
                        (double)matching_paths(session->work, "1/queue/id*").count,
                        statistic(session, 0, "edges_found "), statistic(session, 0, "stability ")};
    for (size_t job = 0; job < session->jobs; job++)
        now.runs += statistic(session, job, "execs_done ");
    return now;
}

status afl_start(afl_session *session, size_t jobs, reason *why) {
    const char *program = find_program("afl-fuzz"),
               *target = text_format("%s.afl", session->target);
    if (!program || access(target, X_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s; `scripts/setup fuzz` sees to that",
                    program ? "the target is not built for AFL++" : "AFL++ is not installed");
    // AFL++ would set old findings aside too, but not before we had taken them for new ones.
    text_list old = matching_paths(session->work, "*/[ch]*s/id*");
    for (size_t i = 0; i < old.count; i++)
        if (rename(old.items[i],
                   text_format("%s/found-%zu-%zu", session->work, (size_t)time(NULL), i)) != 0)
            return FAIL(why, STATUS_BAD_INPUT, "cannot move %s: %s", old.items[i], strerror(errno));
    session->jobs = jobs;
    session->runs_before = afl_read_progress(session).runs;
    for (size_t job = 0; job < jobs; job++) {
        // Only the first logs comparisons; the others share what that finds.
        const char *words[] = {program,
                               "-i",
                               session->corpus,
                               "-o",
                               session->work,
                               "-S",
                               fuzzer_name(job),
                               "-t",
                               "1000",
                               "-m",
                               "none",
                               "-G",
                               "1024",
                               job == 0 ? "-c" : "-p",
                               job == 0 ? text_format("%s.cmplog", session->target) : "explore",
                               "--",
                               target,
                               NULL};
        session->fuzzers[job] =
            launch(text_format("%s/%s.log", session->work, fuzzer_name(job)), words, afl_settings);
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

void afl_stop(afl_session *session) {
    for (size_t job = 0; job < session->jobs; job++) {
        if (session->fuzzers[job] > 0)
            stop_gently(session->fuzzers[job]);
        session->fuzzers[job] = 0;
    }
}

const char *afl_finding(const afl_session *session) {
    text_list found = matching_paths(session->work, "*/crashes/id*");
    if (found.count == 0)
        found = matching_paths(session->work, "*/hangs/id*");
    return found.count ? found.items[0] : NULL;
}

static bool replay_within(const afl_session *session, const char *input, const char **log,
                          double seconds) {
    static const char *const settings[] = {"ASSAY_FUZZ_TRACE=1", "LD_PRELOAD", NULL};
    *log = text_format("%s/replay.log", session->work);
    pid_t child =
        launch(*log, (const char *const[]){text_format("%s.replay", session->target), input, NULL},
               settings);
    if (child < 0)
        return false;
    bool ended = ends_within(child, seconds, true);
    int wait_status = process_reap(child, NULL);
    FILE *file = ended || interrupted() ? NULL : fopen(*log, "ae");
    if (file) {
        fprintf(file, "fault: no end after %g s\n", seconds);
        fclose(file);
    }
    return wait_status == 0 || interrupted();
}

bool afl_replay(const afl_session *session, const char *input, const char **log) {
    return replay_within(session, input, log, HANG_SECONDS);
}

const char *afl_first_failing_input(const afl_session *session) {
    text_list places = matching_paths(session->work, "found-*"),
              queues = matching_paths(session->work, "1/queue");
    text_list_add(&places, session->corpus);
    if (queues.count > 0)
        text_list_add(&places, queues.items[0]);
    for (size_t i = 0; i < places.count; i++) {
        const char *log;
        if (replay_within(session, places.items[i], &log, REPLAY_ALL_SECONDS))
            continue;
        text_list lines = read_lines(log);
        for (size_t at = lines.count; at-- > 0;)
            if (strncmp(lines.items[at], "input ", strlen("input ")) == 0)
                return lines.items[at] + strlen("input ");
    }
    return NULL;
}

const char *afl_keep_finding(const afl_session *session, const char *input, double seconds) {
    const binary *bytes;
    reason ignored;
    if (binary_open(&bytes, input, &ignored) != STATUS_OK)
        return input;
    char *kept = text_format("%s/found-%.12s", session->work, bytes->sha256);
    if (strncmp(input, kept, strlen(kept) - 12) == 0)
        return input;
    const char *words[] = {find_program("afl-tmin"),
                           "-i",
                           input,
                           "-o",
                           kept,
                           "-t",
                           "1000",
                           "-m",
                           "none",
                           "--",
                           text_format("%s.afl", session->target),
                           "@@",
                           NULL};
    pid_t child = launch(text_format("%s/minimise.log", session->work), words, afl_settings);
    if (child > 0) {
        ends_within(child, seconds, true);
        stop_gently(child);
    }
    const char *log;
    if (access(kept, R_OK) == 0 && !afl_replay(session, kept, &log))
        return kept;
    unlink(kept);
    return link(input, kept) == 0 ? kept : input;
}
