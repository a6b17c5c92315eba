// Child processes. Each leads a process group of its own, out of Ctrl-C's reach, and dies with us.
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/status.h"
#include "os/text.h"

enum { PROCESS_DESCRIPTORS = 7 };

typedef struct {
    const char *program;
    text_list arguments;   // from argv[0]
    text_list environment; // NAME=VALUE sets, and NAME alone removes
    // What the child gets as descriptors 0, 1, 2 and so on. 0 stands for /dev/null.
    int descriptors[PROCESS_DESCRIPTORS];
    void (*before_exec)(void); // called in the child, or NULL
    bool attached;      // it shares our terminal, standard descriptors and process group instead
    const char *folder; // in which it starts, or NULL for ours
} process_spec;

// Gives -1 and sets errno if there is no process. One that cannot start exits with 127.
pid_t process_start(const process_spec *spec);
bool process_has_ended(pid_t child);
// If backtraces are being logged, gives a child that hangs a moment to log its own.
void process_ask_where(pid_t child);
// Runs it attached to the terminal, with the shell words `under` before it, if they are given.
// Gives its wait status.
int process_run_attached(process_spec spec, const char *under);
// How such a run went: STATUS_FAULT if it ended badly, or STATUS_BAD_INPUT if it could not start.
status attached_outcome(int wait_status, reason *why);
// Gives its wait status. `used` may be NULL.
int process_wait(pid_t child, struct rusage *used);
// The same, after killing what is left of the child's group.
int process_reap(pid_t child, struct rusage *used);
// Such as "crashed with SIGSEGV (Segmentation fault)".
char *process_describe_end(int wait_status);
