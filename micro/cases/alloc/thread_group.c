#include "cases/alloc/thread_group.h"

#include <string.h>

static void *serve(void *opaque) {
    const group_thread *self = opaque;
    do {
        if (self->barrier)
            pthread_barrier_wait(self->barrier);
        self->task(self->context, self->number);
        if (self->barrier)
            pthread_barrier_wait(self->barrier);
    } while (self->barrier);
    return NULL;
}

static void start_member(assay_job *job, group_thread *member) {
    int error = pthread_create(&member->thread, NULL, serve, member);
    if (error)
        assay_skip(job, "cannot start a thread: %s", strerror(error));
}

void thread_group_start(thread_group *team, assay_job *job, size_t count, group_task *task,
                        void *context) {
    team->count = count;
    pthread_barrier_init(&team->barrier, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        team->members[i] = (group_thread){task, context, i, &team->barrier};
        if (i > 0)
            start_member(job, &team->members[i]);
    }
}

void thread_group_run(thread_group *team) {
    pthread_barrier_wait(&team->barrier);
    team->members[0].task(team->members[0].context, 0);
    pthread_barrier_wait(&team->barrier);
}

void run_on_new_threads(assay_job *job, size_t first, size_t count, group_task *task,
                        void *context) {
    group_thread members[THREAD_GROUP_MAX];
    for (size_t i = first; i < count; i++) {
        members[i] = (group_thread){task, context, i, NULL};
        start_member(job, &members[i]);
    }
    if (first > 0)
        task(context, 0);
    for (size_t i = first; i < count; i++)
        pthread_join(members[i].thread, NULL);
}
