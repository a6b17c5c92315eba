// Threads for the workloads that need each task on a thread of its own.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "assay.h"

enum { THREAD_GROUP_MAX = 64 };

#define THREADS_PARAM(usual, meaning)                                                              \
    {                                                                                              \
        .name = "threads", .fallback = (usual), .help = (meaning), .min = 1,                       \
        .max = THREAD_GROUP_MAX, .kind = ASSAY_CORES                                               \
    }

typedef void group_task(void *context, size_t thread);

typedef struct {
    group_task *task;
    void *context;
    size_t number;
    pthread_barrier_t *barrier; // NULL for a thread that runs once
    pthread_t thread;
} group_thread;

// Threads that last as long as the worker. The caller is number 0.
typedef struct {
    size_t count;
    pthread_barrier_t barrier;
    group_thread members[THREAD_GROUP_MAX];
} thread_group;

void thread_group_start(thread_group *team, assay_job *job, size_t count, group_task *task,
                        void *context);
// Runs the task once on each, and waits.
void thread_group_run(thread_group *team);

// Runs the task `count` times at once, and waits. With `first` 1 the caller is number 0; with 0
// all the threads are new.
void run_on_new_threads(assay_job *job, size_t first, size_t count, group_task *task,
                        void *context);

// A count that one thread raises and others wait on, alone in its cache line.
typedef struct {
    _Alignas(128) _Atomic uint64_t value;
} progress_counter;

static inline uint64_t progress_of(progress_counter *counter) {
    return atomic_load_explicit(&counter->value, memory_order_acquire);
}

static inline void progress_publish(progress_counter *counter, uint64_t value) {
    atomic_store_explicit(&counter->value, value, memory_order_release);
}

// Yields after a while, in case the other thread needs this core.
static inline void progress_await(progress_counter *counter, uint64_t value) {
    for (unsigned spins = 0; progress_of(counter) < value; spins++)
        if (spins >= 1000)
            sched_yield();
}
