// Time for which a run was stopped, by Ctrl-Z, SIGSTOP or a frozen container, is nobody's fault: it
// counts towards no time limit, and a sample that spans it is taken again.
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

void pause_watch(void);

// A clock that stands still during a pause. Whoever waits must read it at least once a second.
uint64_t pause_clock_ns(void);
double pause_seconds_since(uint64_t start_ns);

// Rises with every pause.
unsigned pause_count(void);

// For those who wait for a child: it may have been stopped without us.
void pause_check_child(pid_t child);
// For those who take SIGCHLD themselves.
void pause_note_signal(const siginfo_t *about);
