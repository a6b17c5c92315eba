#include "harness/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void become_child(const process_spec *spec, pid_t parent) {
    setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;
    signal(SIGPIPE, SIG_DFL);
    // Copied out of the way first, since a source may have the number of another's target.
    int copies[PROCESS_DESCRIPTORS];
    for (int i = 0; i < PROCESS_DESCRIPTORS; i++) {
        int source =
            spec->descriptors[i] ? spec->descriptors[i] : open("/dev/null", O_RDWR | O_CLOEXEC);
        copies[i] = fcntl(source, F_DUPFD_CLOEXEC, PROCESS_DESCRIPTORS);
    }
    for (int i = 0; i < PROCESS_DESCRIPTORS; i++)
        if (dup2(copies[i], i) < 0)
            return;
    for (size_t i = 0; i < spec->environment.count; i++)
        putenv(spec->environment.items[i]);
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

int process_reap(pid_t child, struct rusage *used) {
    int wait_status = 0;
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(wait4(child, &wait_status, 0, used));
    return wait_status;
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
