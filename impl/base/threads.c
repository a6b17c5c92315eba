#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/numbers.h"

typedef struct {
    thread_task *task;
    void *context;
    size_t count;
    atomic_size_t next_index, next_thread;
} queue;

size_t threads_available(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return min_size((size_t)CPU_COUNT(&allowed), THREADS_MAX);
}

static void *drain(void *shared) {
    queue *work = shared;
    size_t thread = atomic_fetch_add(&work->next_thread, 1);
    for (size_t index; (index = atomic_fetch_add(&work->next_index, 1)) < work->count;)
        work->task(work->context, index, thread);
    return NULL;
}

void threads_run(size_t threads, thread_task *task, void *context, size_t count) {
    queue work = {.task = task, .context = context, .count = count};
    pthread_t helpers[THREADS_MAX];
    size_t wanted = min_size(min_size(threads, count), THREADS_MAX), started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, drain, &work) == 0)
        started++;
    drain(&work);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
}
