// Runs a task in a fork's child, and tells a child that has hung from one that is only slow.
#pragma once

#include <stdatomic.h>

typedef struct {
    void (*task)(void *context);
    void *context;
    int patience_ms;                  // without a pulse; 0 to wait for ever
    void (*progress)(void *listener); // called in the parent, until the child ends
    void *listener;
    atomic_bool *pulse; // for a task that execs: in shared memory that it can find again; or NULL
} watched_child;

enum { CHILD_HUNG = -1, CHILD_NOT_STARTED = -2 };

// Gives one of those, or the child's wait status.
int watched_child_run(const watched_child *child);
// For the task, whenever a call returns. Outside a child with a patience it does nothing.
void watched_child_pulse(void);
// After an exec.
void watched_child_resume(atomic_bool *pulse);
