#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "worker/crash_log.h"

static void become_child(const process_spec *spec, pid_t parent) {
    if (!spec->attached)
        setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    // Copied out of the way first, since a source may have the number of another's target.
    int copies[PROCESS_DESCRIPTORS];
    int first = spec->attached ? STDERR_FILENO + 1 : 0;
    for (int i = first; i < PROCESS_DESCRIPTORS; i++) {
        int source =
            spec->descriptors[i] ? spec->descriptors[i] : open("/dev/null", O_RDWR | O_CLOEXEC);
        copies[i] = fcntl(source, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS);
    }
    for (int i = first; i < PROCESS_DESCRIPTORS; i++)
        if (dup2(copies[i], i) < 0)
            return;
    for (size_t i = 0; i < spec->environment.count; i++)
        putenv(spec->environment.items[i]);
    if (spec->folder && (chdir(spec->folder) != 0 || setenv("PWD", spec->folder, true) != 0)) {
        fprintf(stderr, "cannot enter %s: %s\n", spec->folder, strerror(errno));
        return;
    }
    if (spec->before_exec)
        spec->before_exec();
    execv(spec->program, spec->arguments.items);
    fprintf(stderr, "cannot run %s: %s\n", spec->program, strerror(errno));
}

pid_t process_start(const process_spec *spec) {
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become_child(spec, parent);
        _exit(127);
    }
    return child;
}

bool process_has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void process_ask_where(pid_t child) {
    enum { WAITS = 100, WAIT_MS = 10 };
    if (!getenv(CRASH_LOG_VARIABLE))
        return;
    kill(child, CRASH_LOG_SIGNAL);
    for (int i = 0; i < WAITS && !process_has_ended(child); i++)
        poll(NULL, 0, WAIT_MS);
}

int process_run_attached(process_spec spec, const char *under) {
    if (under) {
        text_list words = {0};
        const char *start[] = {"/bin/sh", "-c", text_format("exec %s \"$@\"", under), "sh",
                               spec.program};
        for (size_t i = 0; i < COUNT_OF(start); i++)
            text_list_add(&words, start[i]);
        text_list_extend(&words, &(text_list){spec.arguments.items + 1, spec.arguments.count - 1});
        spec.program = start[0];
        spec.arguments = words;
        // Valgrind must follow a restart with a preload, and leave that library's malloc in place.
        const char *given = getenv("VALGRIND_OPTS");
        text_list_add(&spec.environment,
                      text_format("VALGRIND_OPTS=--trace-children=yes "
                                  "--soname-synonyms=somalloc=nouserintercepts %s",
                                  given ? given : ""));
    }
    spec.attached = true;
    fflush(NULL);
    int wait_status = 127 << 8;
    pid_t child = process_start(&spec);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0));
    return wait_status;
}

int process_wait(pid_t child, struct rusage *used) {
    int wait_status = 0;
    TEMP_FAILURE_RETRY(wait4(child, &wait_status, 0, used));
    return wait_status;
}

int process_reap(pid_t child, struct rusage *used) {
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    return process_wait(child, used);
}

char *process_describe_end(int wait_status) {
    static const char *const names[] = {
        [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGILL] = "SIGILL",   [SIGSEGV] = "SIGSEGV", [SIGTRAP] = "SIGTRAP"};
    if (!WIFSIGNALED(wait_status))
        return text_format("exited with status %d", WEXITSTATUS(wait_status));
    int number = WTERMSIG(wait_status);
    if (number == SIGKILL)
        return text_format("was killed (SIGKILL), perhaps for lack of memory");
    if ((size_t)number < COUNT_OF(names) && names[number])
        return text_format("crashed with %s (%s)", names[number], strsignal(number));
    return text_format("died of signal %d (%s)", number, strsignal(number));
}

status attached_outcome(int wait_status, reason *why) {
    enum { NOT_RUNNABLE = 126, NOT_FOUND = 127 };
    int code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0;
    if (wait_status == 0)
        return STATUS_OK;
    return FAIL(why, code == NOT_RUNNABLE || code == NOT_FOUND ? STATUS_BAD_INPUT : STATUS_FAULT,
                "it %s", process_describe_end(wait_status));
}
