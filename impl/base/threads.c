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

static size_t pretended_cores;
static bool taking_turns;

void threads_pretend(size_t cores, bool in_turn) {
    pretended_cores = min_size(cores, THREADS_MAX);
    taking_turns = in_turn;
}

size_t threads_available(void) {
    cpu_set_t allowed;
    if (pretended_cores > 0)
        return pretended_cores;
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
    if (taking_turns) {
        for (size_t index = 0; index < count; index++)
            task(context, index, index % max_size(wanted, 1));
        return;
    }
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, drain, &work) == 0)
        started++;
    drain(&work);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
}

typedef struct {
    range_task *task;
    void *context;
    size_t count, share;
} ranges;

static void run_range(void *shared, size_t index, size_t thread) {
    const ranges *work = shared;
    (void)thread;
    work->task(work->context, index * work->share,
               min_size(work->count, (index + 1) * work->share));
}

void threads_share(size_t threads, range_task *task, void *context, size_t count, size_t share) {
    threads_run(threads, run_range, &(ranges){task, context, count, share},
                divide_up(count, share));
}

typedef struct {
    fallible_task *task;
    void *context;
    reason *why;
    pthread_mutex_t lock;
    size_t failed_at;
    status outcome;
} attempts;

static void run_attempt(void *shared, size_t index, size_t thread) {
    attempts *work = shared;
    (void)thread;
    reason why;
    status outcome = work->task(work->context, index, &why);
    if (outcome == STATUS_OK)
        return;
    pthread_mutex_lock(&work->lock);
    if (index < work->failed_at) {
        work->failed_at = index;
        work->outcome = outcome;
        *work->why = why;
    }
    pthread_mutex_unlock(&work->lock);
}

status threads_try(size_t threads, fallible_task *task, void *context, size_t count, reason *why) {
    attempts work = {task, context, why, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX, STATUS_OK};
    threads_run(threads, run_attempt, &work, count);
    return work.outcome;
}
