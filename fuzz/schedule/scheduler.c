#include "schedule/scheduler.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "engine/target.h"

// A thread is taken to be spinning after so many points at addresses that it has just used, or
// after a turn's worth at any, since a loop that waits may do much in each round.
enum { RECENT_ADDRESSES = 61, SPIN_POINTS = 256, SPINS_ALONE_MAX = 2000 };

typedef struct {
    thread_state state;
    sem_t turn;
    pthread_t id;
    void *(*run)(void *), *value; // the argument, and then the result
    const volatile void *awaited;
    size_t waiting_since;
    bool is_forking, is_in_libc;
} scheduled_thread;

static struct {
    const schedule_policy *policy;
    bool *is_parent; // in a page that a fork wipes
    pthread_key_t exit_key;
    size_t count, running, waits, points, stale_points, spins_alone;
    const volatile void *recent[RECENT_ADDRESSES];
    scheduled_thread threads[SCHEDULED_MAX];
} all;

static _Thread_local scheduled_thread *own;

bool is_scheduled(void) {
    return own != NULL;
}

size_t schedule_running(void) {
    return all.running;
}

size_t schedule_thread_count(void) {
    return all.count;
}

thread_state schedule_state(size_t thread) {
    return all.threads[thread].state;
}

void schedule_expect_fork(bool expected) {
    own->is_forking = expected;
    *all.is_parent = true;
}

// The allocator's own handlers run in the child before any of ours could.
bool schedule_is_alone(void) {
    return UNLIKELY(own->is_forking) && !*all.is_parent;
}

static void await_turn(void) {
    TEMP_FAILURE_RETRY(sem_wait(&own->turn));
}

static void end_turn(thread_state state, const schedule_point *at) {
    int saved = errno;
    memset(all.recent, 0, sizeof all.recent);
    all.points = all.stale_points = 0;
    if (schedule_is_alone()) {
        if (at && (state == THREAD_BLOCKED || ++all.spins_alone > SPINS_ALONE_MAX))
            fault("the child of a fork waits for a thread that it does not have, at %s", at->what);
        return;
    }
    own->state = state;
    scheduled_thread *next = &all.threads[all.running = all.policy->next_thread(at)];
    if (next != own) {
        sem_post(&next->turn);
        await_turn();
    }
    own->state = THREAD_READY;
    errno = saved;
}

// The place depends only on the address within its page, which is the same in every run.
static bool is_spinning(const volatile void *address) {
    const volatile void **place = &all.recent[(uintptr_t)address / 4 % 1024 % RECENT_ADDRESSES];
    all.stale_points = *place == address ? all.stale_points + 1 : 0;
    *place = address;
    return all.stale_points > SPIN_POINTS || ++all.points > TURN_POINTS_MAX;
}

void schedule_pass(const schedule_point *at) {
    if (!own)
        return;
    if (is_spinning(at->address))
        end_turn(THREAD_SPINNING, at);
    else if (!own->is_in_libc && !schedule_is_alone() && all.policy->pauses(at))
        end_turn(THREAD_READY, at);
}

void schedule_rest(void) {
    end_turn(THREAD_RESTING, NULL);
}

void schedule_yield(const schedule_point *at) {
    end_turn(THREAD_SPINNING, at);
}

void schedule_block(const schedule_point *at) {
    own->awaited = at->address;
    own->waiting_since = all.waits++;
    end_turn(THREAD_BLOCKED, at);
}

size_t schedule_wake(const volatile void *address, size_t most) {
    for (size_t woken = 0;; woken++) {
        scheduled_thread *first = NULL;
        for (scheduled_thread *one = all.threads; one < all.threads + all.count; one++)
            if (one->state == THREAD_BLOCKED && one->awaited == address &&
                (!first || one->waiting_since < first->waiting_since))
                first = one;
        if (!first || woken == most)
            return woken;
        first->state = THREAD_READY;
    }
}

// It sets its key again until the last round, so that the other destructors are scheduled too.
static void on_thread_exit(void *rounds_left) {
    if ((uintptr_t)rounds_left > 1) {
        pthread_setspecific(all.exit_key, (char *)rounds_left - 1);
        return;
    }
    schedule_wake(own, SIZE_MAX);
    end_turn(THREAD_EXITED, NULL);
}

static void *run_thread(void *thread) {
    own = thread;
    await_turn();
    own->state = THREAD_READY;
    pthread_setspecific(all.exit_key, (void *)PTHREAD_DESTRUCTOR_ITERATIONS);
    return own->value = own->run(own->value);
}

int schedule_start(pthread_t *id, const pthread_attr_t *attributes, void *run(void *),
                   void *argument, thread_state first) {
    if (all.count == SCHEDULED_MAX)
        return EAGAIN;
    scheduled_thread *added = &all.threads[all.count++];
    *added = (scheduled_thread){.run = run, .value = argument};
    sem_init(&added->turn, 0, 0);
    // libc allocates for the thread, under locks that we do not see.
    own->is_in_libc = true;
    int outcome = pthread_create(&added->id, attributes, run_thread, added);
    own->is_in_libc = false;
    added->state = outcome == 0 ? first : THREAD_ABSENT;
    *id = added->id;
    return outcome;
}

bool schedule_join(pthread_t id, void **result, const schedule_point *at) {
    for (scheduled_thread *one = all.threads + 1; own && one < all.threads + all.count; one++) {
        if (one->state == THREAD_ABSENT || !pthread_equal(one->id, id))
            continue;
        if (one->state != THREAD_EXITED)
            schedule_block(&(schedule_point){at->what, at->site, one, true});
        if (result)
            *result = one->value;
        return true;
    }
    return false;
}

static char *reserve(size_t bytes) {
    return mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// The kernel puts a mapping in the highest gap that holds it. With all the gaps above a round
// address filled, later mappings have the same low bits in every run, so an allocator that aligns
// or hashes them takes the same paths.
static void make_addresses_repeat(void) {
    enum { GAPS_MAX = 256 };
    static const size_t ROUND = (size_t)64 << 30;
    char *start = reserve(2 * ROUND);
    if (start == MAP_FAILED)
        return;
    char *top = (char *)align_up((uintptr_t)start + 1, ROUND);
    munmap(start, (size_t)(top - start));
    for (size_t bytes = (size_t)64 << 20; bytes >= 4096; bytes /= 4) {
        char *filler = reserve(bytes);
        for (int tries = 0; tries < GAPS_MAX && filler != MAP_FAILED && filler > top; tries++)
            filler = reserve(bytes);
        munmap(filler, bytes);
    }
}

// Waking a thread on another core takes many times as long. As a batch thread, the one that is
// woken also waits for the waker to sleep, which saves two more switches.
static void stay_on_this_core(void) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)sched_getcpu(), &only);
    sched_setaffinity(0, sizeof only, &only);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

void schedule_prepare(void) {
    if (all.is_parent)
        return;
    all.is_parent = pages_map(1, 0);
    CHECK(all.is_parent && madvise(all.is_parent, 1, MADV_WIPEONFORK) == 0);
    make_addresses_repeat();
}

void schedule_begin(const schedule_policy *policy) {
    schedule_prepare();
    stay_on_this_core();
    all.policy = policy;
    CHECK(all.count == 0 && pthread_key_create(&all.exit_key, on_thread_exit) == 0);
    own = &all.threads[all.count++];
    own->state = THREAD_READY;
    sem_init(&own->turn, 0, 0);
}

void schedule_end(void) {
    own = NULL;
}
