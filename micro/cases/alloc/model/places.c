#include "cases/alloc/model/places.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "base/check.h"
#include "cases/alloc/model/trial.h"

typedef struct {
    void (*task)(void *);
    void *context;
    place where;
    unsigned rounds_to_wait;
} errand;

static struct member {
    pid_t process; // a fork's child has none of its parent's threads
    pthread_t thread;
    sem_t turn, done;
    errand next;
} members[CROWD_MAX];
static unsigned member_count = 2;

static pthread_key_t exit_key;

pthread_t start_thread(void *task(void *), void *context) {
    enum { STACK_BYTES = 512 << 10 };
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // An allocator's thread-local storage may need a stack of the usual size.
    if (pthread_create(&thread, &attributes, task, context) != 0 &&
        pthread_create(&thread, NULL, task, context) != 0) {
        // A thread's start calls calloc.
        if (!trial.table->calloc(20, 16))
            trial_refused(320, "calloc(20, 16) gave NULL for a new thread");
        trial_skip("the machine refuses another thread");
    }
    pthread_attr_destroy(&attributes);
    return thread;
}

static void *serve(void *opaque) {
    struct member *own = opaque;
    while (TEMP_FAILURE_RETRY(sem_wait(&own->turn)) == 0 && own->next.task) {
        own->next.task(own->next.context);
        sem_post(&own->done);
    }
    return NULL;
}

static void run_in_destructor(void *opaque) {
    errand *own = opaque;
    if (own->rounds_to_wait-- > 0)
        pthread_setspecific(exit_key, own);
    else
        own->task(own->context);
}

static void create_key(void) {
    if (pthread_key_create(&exit_key, run_in_destructor) != 0)
        trial_fail("no thread-specific key is left for the program");
}

static void *run_once(void *opaque) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    errand *own = opaque;
    if (own->where == NEW_THREAD) {
        own->task(own->context);
        return NULL;
    }
    if (own->where == EXITING_THREAD)
        trial.table->free(trial.table->malloc(40));
    pthread_once(&once, create_key);
    pthread_setspecific(exit_key, own);
    return NULL;
}

static void run_on_member(struct member *own, errand next) {
    if (own->process != getpid()) {
        own->process = getpid();
        sem_init(&own->turn, 0, 0);
        sem_init(&own->done, 0, 0);
        own->thread = start_thread(serve, own);
    }
    own->next = next;
    sem_post(&own->turn);
    TEMP_FAILURE_RETRY(sem_wait(&own->done));
}

void place_run(place where, void task(void *), void *context, uint64_t luck) {
    unsigned rounds = PTHREAD_DESTRUCTOR_ITERATIONS - (where == EXITING_UNUSED);
    errand next = {task, context, where,
                   where == LAST_MOMENT ? rounds - 1 : (unsigned)(luck % rounds)};
    if (where <= MAIN_THREAD)
        task(context);
    else if (where >= NEW_THREAD)
        pthread_join(start_thread(run_once, &next), NULL);
    else
        run_on_member(&members[luck % (member_count / 2) * 2 + where - THREAD_1], next);
}

void places_add_to_crowd(void task(void *), void *context) {
    CHECK(member_count < CROWD_MAX);
    run_on_member(&members[member_count++], (errand){task, context});
}

static void dismiss(struct member *first, struct member *end) {
    for (struct member *own = first; own < end; own++) {
        own->next.task = NULL;
        sem_post(&own->turn);
    }
    for (struct member *own = first; own < end; own++) {
        if (own->process == getpid())
            pthread_join(own->thread, NULL);
        own->process = 0;
    }
}

void places_dismiss_thread_1(void) {
    dismiss(members, members + 1);
}

void places_dismiss_crowd(void) {
    dismiss(members + 2, members + member_count);
    member_count = 2;
}

void places_unpin(void) {
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

void places_pin(uint64_t luck) {
    cpu_set_t allowed, chosen;
    places_unpin();
    int cpu = sched_getcpu();
    if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    for (uint64_t moves = luck % (uint64_t)CPU_COUNT(&allowed); moves > 0;)
        moves -= CPU_ISSET((size_t)(cpu = (cpu + 1) % CPU_SETSIZE), &allowed) != 0;
    CPU_ZERO(&chosen);
    CPU_SET((size_t)cpu, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
    for (size_t i = 0; i < member_count; i++)
        if (members[i].process == getpid())
            pthread_setaffinity_np(members[i].thread, sizeof chosen, &chosen);
}
