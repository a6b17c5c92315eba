#include "ref/alloc/watched_child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// In a page that this process shares with its parent, or NULL.
static atomic_bool *own_pulse;

void watched_child_pulse(void) {
    if (own_pulse)
        atomic_store_explicit(own_pulse, true, memory_order_relaxed);
}

void watched_child_resume(atomic_bool *pulse) {
    own_pulse = pulse;
}

// Waits are counted, and not timed, so that being stopped or starved does not use them up.
static bool ends_in_time(const watched_child *child, int lifeline, atomic_bool *pulse) {
    enum { WAIT_MS = 10 };
    for (int waits = 0; waits < child->patience_ms / WAIT_MS; child->progress(child->listener)) {
        int ready = poll(&(struct pollfd){lifeline, POLLIN, 0}, 1, WAIT_MS);
        if (ready > 0)
            return true;
        waits = atomic_exchange(pulse, false) ? 0 : waits + (ready == 0);
    }
    return false;
}

static int fork_and_wait(const watched_child *child, atomic_bool *pulse) {
    int lifeline[2], ending = 0;
    if (pipe(lifeline) != 0)
        return CHILD_NOT_STARTED;
    const pid_t id = fork();
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        own_pulse = pulse ? pulse : own_pulse;
        child->task(child->context);
        _exit(0);
    }
    close(lifeline[1]);
    const bool hung = id > 0 && pulse && !ends_in_time(child, lifeline[0], pulse);
    close(lifeline[0]);
    if (id < 0)
        return CHILD_NOT_STARTED;
    if (hung)
        kill(id, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(id, &ending, 0));
    child->progress(child->listener);
    return hung ? CHILD_HUNG : ending;
}

int watched_child_run(const watched_child *child) {
    if (child->patience_ms == 0 || child->pulse)
        return fork_and_wait(child, child->pulse);
    atomic_bool *pulse =
        mmap(NULL, sizeof *pulse, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pulse == MAP_FAILED)
        return CHILD_NOT_STARTED;
    const int ending = fork_and_wait(child, pulse);
    munmap(pulse, sizeof *pulse);
    return ending;
}
