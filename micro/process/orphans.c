#include "process/orphans.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/kernel_file.h"

enum { CHILDREN_MAX = 256 };

typedef struct {
    pid_t items[CHILDREN_MAX];
    size_t count;
} pid_list;

// Children that we had before, such as those of the shell that became assay.
static pid_list strangers;

static bool is_stranger(pid_t child) {
    for (size_t i = 0; i < strangers.count; i++)
        if (strangers.items[i] == child)
            return true;
    return false;
}

static void read_status(char value[KERNEL_LINE_SIZE], pid_t process, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", process);
    kernel_file_field(value, path, name);
}

// Usually there is no child at all, which one call can tell.
static pid_list list_orphans(void) {
    pid_list found = {0};
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0)
        return found;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry;
         processes && found.count < CHILDREN_MAX && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && !is_stranger(process) &&
            waitid(P_PID, (id_t)process, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
            found.items[found.count++] = process;
    }
    if (processes)
        closedir(processes);
    return found;
}

void orphans_adopt(void) {
    strangers.count = 0;
    strangers = list_orphans();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void add_usage(struct rusage *total, const struct rusage *more) {
    timeradd(&total->ru_utime, &more->ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &more->ru_stime, &total->ru_stime);
    total->ru_minflt += more->ru_minflt;
    total->ru_majflt += more->ru_majflt;
    total->ru_nvcsw += more->ru_nvcsw;
    total->ru_nivcsw += more->ru_nivcsw;
    total->ru_maxrss = more->ru_maxrss > total->ru_maxrss ? more->ru_maxrss : total->ru_maxrss;
}

// One that has ended may have left us children of its own, so the list is then made again.
const char *orphans_reap(struct rusage *used) {
    static char name[KERNEL_LINE_SIZE];
    for (pid_list orphans = list_orphans(); orphans.count > 0; orphans = list_orphans()) {
        size_t reaped = 0;
        for (size_t i = 0; i < orphans.count; i++) {
            struct rusage own;
            if (wait4(orphans.items[i], NULL, WNOHANG, &own) > 0) {
                add_usage(used, &own);
                reaped++;
            }
        }
        if (reaped == 0) {
            read_status(name, orphans.items[0], "Name");
            return name;
        }
    }
    return NULL;
}

void orphans_release(void) {
    for (bool killed = true; killed;) {
        pid_list orphans = list_orphans();
        killed = false;
        for (size_t i = 0; i < orphans.count; i++) {
            // One that became another user's cannot be killed, and must not be waited for.
            if (kill(orphans.items[i], SIGKILL) == 0) {
                TEMP_FAILURE_RETRY(waitpid(orphans.items[i], NULL, 0));
                killed = true;
            }
        }
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}
