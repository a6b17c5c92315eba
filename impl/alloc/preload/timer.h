// The thread that gives memory back once a program has stopped using it. It starts when the pool
// asks for it, and exits when there is nothing left to give back.
#pragma once

#include "alloc/preload/thread.h"

// From now on this process may start it.
void timer_allow(void);

void timer_start(const void *caller);

// For the end of a slow path, with no lock held. `caller` is where the call came from.
static ALWAYS_INLINE void timer_start_if_wanted(const void *caller) {
    if (UNLIKELY(pool_timer(&process_pool) == TIMER_WANTED))
        timer_start(caller);
}

// It stops only if no other thread makes a call.
void timer_wait_for_exit(void);
