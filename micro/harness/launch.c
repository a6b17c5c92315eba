#include "harness/launch.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "base/check.h"
#include "base/clock.h"
#include "harness/interrupt.h"
#include "harness/progress.h"

enum { POLL_NS = 250000000 };

// Written by the child, so that the fork is not on the clock.
static struct {
    uint64_t wall_ns;
    struct rusage used;
} * at_exec;

static void mask_child_signal(int how, sigset_t *only) {
    sigemptyset(only);
    sigaddset(only, SIGCHLD);
    sigprocmask(how, only, NULL);
}

static void note_start(void) {
    sigset_t only;
    mask_child_signal(SIG_UNBLOCK, &only);
    getrusage(RUSAGE_SELF, &at_exec->used);
    at_exec->wall_ns = clock_wall_ns();
}

static uint64_t cpu_ns_of(const struct rusage *used) {
    return (uint64_t)(used->ru_utime.tv_sec + used->ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(used->ru_utime.tv_usec + used->ru_stime.tv_usec) * 1000;
}

static uint64_t excess(uint64_t after, uint64_t before) {
    return after > before ? after - before : 0;
}

launch_result launch(process_spec *spec, double timeout_seconds) {
    if (!at_exec)
        at_exec =
            mmap(NULL, sizeof *at_exec, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(at_exec != MAP_FAILED);
    sigset_t only;
    mask_child_signal(SIG_BLOCK, &only);
    spec->before_exec = note_start;
    uint64_t start = clock_wall_ns();
    pid_t child = process_start(spec);
    if (child < 0)
        return (launch_result){text_format("could not start: %s", strerror(errno))};
    bool late = false;
    while (!process_has_ended(child) && !late && !interrupted()) {
        if (sigtimedwait(&only, NULL, &(struct timespec){.tv_nsec = POLL_NS}) == SIGCHLD)
            continue;
        progress_tick();
        late = timeout_seconds > 0 && (double)(clock_wall_ns() - start) / 1e9 > timeout_seconds;
    }
    uint64_t end = clock_wall_ns();
    if (late)
        process_ask_where(child);
    struct rusage used = {0};
    int wait_status = process_reap(child, &used);
    mask_child_signal(SIG_UNBLOCK, &only);

    const struct rusage *before = &at_exec->used;
    enum { INHERITED_SLACK_KIB = 256 }; // the kernel's count lags by a few pages a core

    return (launch_result){
        .trouble = late          ? text_format("did not end in %g s (--timeout)", timeout_seconds)
                   : wait_status ? process_describe_end(wait_status)
                                 : NULL,
        .wait_status = wait_status,
        .hung = late,
        .cost = {.units = 1,
                 .wall_ns = excess(end, at_exec->wall_ns),
                 .cpu_ns = excess(cpu_ns_of(&used), cpu_ns_of(before)),
                 .page_faults = excess((uint64_t)(used.ru_minflt + used.ru_majflt),
                                       (uint64_t)before->ru_minflt),
                 .waits = (uint64_t)used.ru_nvcsw,
                 .preemptions = (uint64_t)used.ru_nivcsw},
        .peak_bytes = 1024 * (double)used.ru_maxrss,
        .peak_is_a_bound = used.ru_maxrss <= before->ru_maxrss * 5 / 4 + INHERITED_SLACK_KIB,
    };
}
