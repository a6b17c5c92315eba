#include "run/programs/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "os/progress.h"
#include "probe/profile/sampler.h"
#include "process/interrupt.h"
#include "process/obstacle.h"
#include "process/orphans.h"
#include "process/pause.h"
#include "run/programs/output.h"

enum { POLL_MS = 50 };
// What outlasts a program by more than this, and by more than it ran itself, is taken for a server.
static const double ORPHAN_SECONDS = 5;

// Written by the child, so that the fork is not on the clock.
static struct {
    uint64_t wall_ns, planted_ns;
    struct rusage used;
} * at_exec;

static sigset_t child_signal;

static void note_start(void) {
    sigprocmask(SIG_UNBLOCK, &child_signal, NULL);
    getrusage(RUSAGE_SELF, &at_exec->used);
    at_exec->wall_ns = clock_wall_ns();
    while (clock_wall_ns() - at_exec->wall_ns < at_exec->planted_ns) {
    }
}

typedef struct {
    const process_spec *spec;
    const launch_options *options;
    pid_t child;
    uint64_t start, end_ns; // by the pause clock, and by the wall clock
    struct rusage used;
    launch_result result;
} run_state;

static void check_streams(run_state *run) {
    launch_result *result = &run->result;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO && !result->trouble; stream++) {
        struct stat file;
        int descriptor = run->spec->descriptors[stream];
        result->flooded =
            fstat(descriptor, &file) == 0 && (uint64_t)file.st_size > run->options->stream_bytes;
        result->trouble = result->flooded
                              ? text_format("printed more than %" PRIu64
                                            " MiB to %s, which is the limit (--stream-limit)",
                                            run->options->stream_bytes >> 20,
                                            stream == STDOUT_FILENO ? "stdout" : "stderr")
                              : obstacle_of_disk(descriptor);
        result->obstructed = result->trouble != NULL;
    }
}

// Sleeps until a child ends or a moment has passed. Gives false if the run must be stopped.
static bool wait_a_moment(run_state *run) {
    siginfo_t about;
    struct timespec moment = {0, 1000000L * sampler_patience_ms(POLL_MS)};
    bool signalled = sigtimedwait(&child_signal, &about, &moment) == SIGCHLD;
    run->end_ns = clock_wall_ns();
    if (signalled)
        pause_note_signal(&about);
    if (signalled && run->child && process_has_ended(run->child))
        return true;
    if (run->child)
        pause_check_child(run->child);
    progress_tick();
    sampler_drain();
    double limit = run->options->timeout_seconds;
    run->result.hung = pause_seconds_since(run->start) > limit && limit > 0;
    if (run->result.hung)
        run->result.trouble = text_format("did not end in %g s (--timeout)", limit);
    check_streams(run);
    return !run->result.trouble && !interrupted();
}

static void await_orphans(run_state *run) {
    double own_seconds = pause_seconds_since(run->start);
    double patience = fmax(ORPHAN_SECONDS, own_seconds);
    for (const char *name; (name = orphans_reap(&run->used));) {
        if (!run->result.orphan)
            run->result.orphan = text_format("%s", name);
        if (pause_seconds_since(run->start) > own_seconds + patience)
            run->result.trouble =
                text_format("left '%s' running, which had not ended %.0f s later; wait for it, or "
                            "start a server beforehand",
                            name, patience);
        if (run->result.trouble || !wait_a_moment(run))
            return;
    }
}

static void supervise(run_state *run) {
    launch_result *result = &run->result;
    bool awaits = run->options->awaits_orphans;
    while (wait_a_moment(run) && !process_has_ended(run->child)) {
    }
    if (result->hung)
        process_ask_where(run->child);
    awaits &= !result->trouble && !interrupted();
    result->wait_status =
        awaits ? process_wait(run->child, &run->used) : process_reap(run->child, &run->used);
    run->child = 0;
    if (awaits && result->wait_status == 0)
        await_orphans(run);
    check_streams(run);
}

static void explain(run_state *run) {
    launch_result *result = &run->result;
    if (!result->trouble && result->wait_status == 0)
        return;
    const launch_options *options = run->options;
    result->last_words = options->errors ? output_tail(options->errors) : NULL;
    if (!result->last_words)
        result->last_words = output_tail(options->output);
    const char *obstacle =
        obstacle_behind(result->trouble ? 0 : result->wait_status, &run->used, result->last_words);
    result->obstructed |= obstacle != NULL;
    result->trouble = obstacle          ? obstacle
                      : result->trouble ? result->trouble
                                        : process_describe_end(result->wait_status);
}

static uint64_t ns_of(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static uint64_t cpu_ns_of(const struct rusage *used) {
    return ns_of(used->ru_utime) + ns_of(used->ru_stime);
}

static void measure(run_state *run) {
    enum { INHERITED_SLACK_KIB = 256 }; // the kernel's count lags by a few pages a core
    const struct rusage *before = &at_exec->used, *used = &run->used;
    run->result.cost =
        (batch_cost){.units = 1,
                     .start_ns = at_exec->wall_ns,
                     .wall_ns = excess_over(run->end_ns, at_exec->wall_ns),
                     .cpu_ns = excess_over(cpu_ns_of(used), cpu_ns_of(before)),
                     .kernel_ns = excess_over(ns_of(used->ru_stime), ns_of(before->ru_stime)),
                     .page_faults = excess_over((uint64_t)(used->ru_minflt + used->ru_majflt),
                                                (uint64_t)before->ru_minflt),
                     // The kernel counts its exit as one.
                     .waits = excess_over((uint64_t)used->ru_nvcsw, 1),
                     .preemptions = (uint64_t)used->ru_nivcsw};
    run->result.peak_bytes = 1024 * (double)used->ru_maxrss;
    run->result.peak_is_a_bound =
        used->ru_maxrss <= before->ru_maxrss * 5 / 4 + INHERITED_SLACK_KIB;
}

static launch_result obstructed_by(const char *what) {
    return (launch_result){text_format("%s: %s", what, strerror(errno)), .obstructed = true};
}

static launch_result run_to_end(const process_spec *spec, const launch_options *options) {
    if (!at_exec)
        at_exec =
            mmap(NULL, sizeof *at_exec, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(at_exec != MAP_FAILED);
    at_exec->planted_ns = options->planted_ns;
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    if (options->awaits_orphans)
        orphans_adopt();
    unsigned pauses = pause_count();
    run_state run = {spec, options, .start = pause_clock_ns()};
    run.child = process_start(spec);
    if (run.child < 0) {
        run.result = obstructed_by("could not start");
    } else {
        supervise(&run);
        run.result.paused = pause_count() != pauses;
        explain(&run);
        measure(&run);
    }
    if (options->awaits_orphans)
        orphans_release();
    sigprocmask(SIG_UNBLOCK, &child_signal, NULL);
    return run.result;
}

// A new file each time, since some file systems flush one that is emptied and written again.
static int create(const char *path) {
    unlink(path);
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

launch_result launch(process_spec spec, const launch_options *options) {
    int *ends = spec.descriptors;
    if (options->input)
        ends[STDIN_FILENO] = open(options->input, O_RDONLY | O_CLOEXEC);
    ends[STDOUT_FILENO] = create(options->output);
    ends[STDERR_FILENO] = options->errors
                              ? create(options->errors)
                              : fcntl(ends[STDOUT_FILENO], F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS);
    spec.before_exec = note_start;
    launch_result ran = ends[STDIN_FILENO] < 0 ? obstructed_by("could not open its input")
                        : ends[STDOUT_FILENO] < 0 || ends[STDERR_FILENO] < 0
                            ? obstructed_by("had no file under TMPDIR for its output")
                            : run_to_end(&spec, options);
    for (int i = !options->input; i <= STDERR_FILENO; i++)
        close(ends[i]);
    return ran;
}
