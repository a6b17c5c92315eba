#include "cases/alloc/memory/crew.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    driver *at;
    size_t number;
    sem_t turn;
} member;

typedef struct crew {
    size_t count;
    crew_task *task;
    sem_t done;
    member members[];
} crew;

static void *serve(void *opaque) {
    member *own = opaque;
    crew *all = holding_of(own->at)->threads;
    while (TEMP_FAILURE_RETRY(sem_wait(&own->turn)) == 0) {
        all->task(own->at, own->number);
        sem_post(&all->done);
    }
    return NULL;
}

driver *crew_start(driver *at, size_t count) {
    // Too small for a huge page, which would count against the allocator.
    enum { STACK_BYTES = 1 << 20 };
    crew *all = holding_of(at)->threads =
        assay_memory(at->job, sizeof *all + count * sizeof(member));
    all->count = count;
    sem_init(&all->done, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (size_t i = 1; i < count; i++) {
        member *own = &all->members[i];
        own->at = at;
        own->number = i;
        sem_init(&own->turn, 0, 0);
        pthread_t thread;
        int error = pthread_create(&thread, &attributes, serve, own);
        if (error)
            assay_skip(at->job, "cannot start a thread: %s", strerror(error));
    }
    pthread_attr_destroy(&attributes);
    return at;
}

size_t crew_size(const driver *at) {
    return holding_of(at)->threads->count;
}

void crew_run(driver *at, size_t thread, crew_task *task) {
    crew *all = holding_of(at)->threads;
    if (thread == 0) {
        task(at, 0);
        return;
    }
    all->task = task;
    sem_post(&all->members[thread].turn);
    TEMP_FAILURE_RETRY(sem_wait(&all->done));
}
