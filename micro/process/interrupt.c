#include "process/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "base/compiler.h"

static volatile sig_atomic_t caught;

static void remember(int number) {
    caught = number;
}

void interrupt_catch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = remember, .sa_flags = SA_RESTART}, before;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        // nohup asks for a hangup to be ignored.
        sigaction(numbers[i], NULL, &before);
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupted(void) {
    return caught != 0;
}

bool interrupted_by_key(void) {
    return caught == SIGINT;
}

void interrupt_reraise(void) {
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
