// Threads that take turns, so that a life goes the same way every time.
#pragma once

#include <pthread.h>

#include "cases/alloc/model/life.h"

// Runs the task there and waits for it. The caller counts as the main thread. `luck` chooses the
// round of destructors for an exiting thread, and which two of a crowd are threads 1 and 2.
void place_run(place where, void task(void *), void *context, uint64_t luck);

// It exits, and a new thread takes its place when one is needed.
void places_dismiss_thread_1(void);

enum { CROWD_MAX = 1100 };
// Starts one more thread that lasts, beside those two, and runs the task there.
void places_add_to_crowd(void task(void *), void *context);
// They all exit at once.
void places_dismiss_crowd(void);

// Moves these threads to one CPU, where turns pass fastest: this one if `luck` is 0.
void places_pin(uint64_t luck);
// Lets this thread, and those that it starts, run on any CPU.
void places_unpin(void);

// With a small stack, so that a thousand fit. Skips the clause if the machine refuses.
pthread_t start_thread(void *task(void *), void *context);
