#include "process/pause.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/clock.h"

// A freezer sends no signal, so only such a gap between two readings shows it.
static const uint64_t FROZEN_NS = 2000000000;
// A child that alone stays stopped for longer is left to its time limit.
static const uint64_t PATIENCE_NS = UINT64_C(600000000000);

static volatile sig_atomic_t paused;
static unsigned pauses;

void pause_note_signal(const siginfo_t *about) {
    if (about->si_signo == SIGCONT || about->si_code == CLD_STOPPED ||
        about->si_code == CLD_CONTINUED)
        paused = 1;
}

static void handle(int number, siginfo_t *about, void *context) {
    (void)number, (void)context;
    pause_note_signal(about);
}

void pause_watch(void) {
    struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGCONT, &action, NULL);
    sigaction(SIGCHLD, &action, NULL);
}

uint64_t pause_clock_ns(void) {
    static uint64_t last_reading, running;
    uint64_t now = clock_wall_ns(), gap = now - last_reading;
    last_reading = now;
    if (paused || gap > FROZEN_NS) {
        paused = 0;
        pauses++;
    } else {
        running += gap;
    }
    return running;
}

double pause_seconds_since(uint64_t start_ns) {
    return (double)(pause_clock_ns() - start_ns) / 1e9;
}

unsigned pause_count(void) {
    pause_clock_ns();
    return pauses;
}

// One that stopped for want of the terminal will never go on, so it is left to its time limit.
void pause_check_child(pid_t child) {
    static pid_t announced;
    static uint64_t since;
    siginfo_t state = {0};
    waitid(P_PID, (id_t)child, &state, WSTOPPED | WNOHANG | WNOWAIT);
    if (state.si_pid == 0 || state.si_status == SIGTTIN || state.si_status == SIGTTOU)
        return;
    if (announced != child) {
        fprintf(stderr, "assay: process %d is stopped; waiting for it to be continued\n", child);
        announced = child;
        since = clock_wall_ns();
    }
    if (clock_wall_ns() - since < PATIENCE_NS)
        paused = 1;
}
