#include "schedule/waits.h"

#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/system/imports.h"
#include "schedule/scheduler.h"
#include "schedule/system.h"

#define AT(what, address) (&(schedule_point){what, __builtin_return_address(0), address, true})

int scheduled_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *run(void *),
                             void *argument) {
    schedule_pass(AT("pthread_create", id));
    return is_scheduled() ? schedule_start(id, attributes, run, argument, THREAD_READY)
                          : pthread_create(id, attributes, run, argument);
}

int scheduled_pthread_join(pthread_t id, void **result) {
    return schedule_join(id, result, AT("pthread_join", NULL)) ? 0 : pthread_join(id, result);
}

// Any of libc's functions that take one lock.
typedef int lock_function(void *lock);
#define AS_LOCK_FUNCTION(function) ((lock_function *)(void (*)(void))(function))

static int acquire(const schedule_point *at, lock_function *try, lock_function *wait) {
    void *lock = (void *)at->address;
    if (!is_scheduled())
        return wait(lock);
    schedule_pass(at);
    int outcome;
    while ((outcome = try(lock)) != 0 && (outcome == EBUSY || outcome == -1))
        schedule_block(at);
    return outcome;
}

static int call_and_wake(const schedule_point *at, lock_function *function, size_t woken) {
    schedule_pass(at);
    if (is_scheduled())
        schedule_wake(at->address, woken);
    return function((void *)at->address);
}

// Each with the function that tries it, or with how many threads it wakes.
#define FOR_EACH_LOCKING(X)                                                                        \
    X(pthread_mutex_lock, pthread_mutex_trylock)                                                   \
    X(pthread_spin_lock, pthread_spin_trylock)                                                     \
    X(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock)                                             \
    X(pthread_rwlock_wrlock, pthread_rwlock_trywrlock)                                             \
    X(sem_wait, sem_trywait)
#define FOR_EACH_WAKING(X)                                                                         \
    X(pthread_mutex_trylock, 0)                                                                    \
    X(pthread_spin_trylock, 0)                                                                     \
    X(pthread_mutex_unlock, SIZE_MAX)                                                              \
    X(pthread_spin_unlock, SIZE_MAX)                                                               \
    X(pthread_rwlock_unlock, SIZE_MAX)                                                             \
    X(sem_post, SIZE_MAX)                                                                          \
    X(pthread_cond_signal, 1)                                                                      \
    X(pthread_cond_broadcast, SIZE_MAX)

#define DEFINE_LOCKING(name, try)                                                                  \
    int scheduled_##name(void *lock) {                                                             \
        return acquire(AT(#name, lock), AS_LOCK_FUNCTION(try), AS_LOCK_FUNCTION(name));            \
    }
#define DEFINE_WAKING(name, woken)                                                                 \
    int scheduled_##name(void *lock) {                                                             \
        return call_and_wake(AT(#name, lock), AS_LOCK_FUNCTION(name), woken);                      \
    }
FOR_EACH_LOCKING(DEFINE_LOCKING)
FOR_EACH_WAKING(DEFINE_WAKING)

// A wait with a deadline lasts until the thread's next turn, and the clock then shows that time.
static int await_condition(const schedule_point *at, pthread_mutex_t *lock,
                           const struct timespec *deadline) {
    schedule_pass(at);
    schedule_wake(lock, SIZE_MAX);
    pthread_mutex_unlock(lock);
    (deadline ? schedule_yield : schedule_block)(at);
    if (deadline)
        system_clock_reach(deadline);
    acquire(&(schedule_point){at->what, at->site, lock, true},
            AS_LOCK_FUNCTION(pthread_mutex_trylock), AS_LOCK_FUNCTION(pthread_mutex_lock));
    return deadline ? ETIMEDOUT : 0;
}

int scheduled_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock) {
    return is_scheduled() ? await_condition(AT("pthread_cond_wait", condition), lock, NULL)
                          : pthread_cond_wait(condition, lock);
}

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *lock,
                      const struct timespec *deadline) {
    return is_scheduled() ? await_condition(AT("pthread_cond_timedwait", condition), lock, deadline)
                          : pthread_cond_timedwait(condition, lock, deadline);
}

static int wait_by_clock(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                         const struct timespec *deadline) {
    return is_scheduled() ? await_condition(AT("pthread_cond_clockwait", condition), lock, deadline)
                          : pthread_cond_clockwait(condition, lock, clock, deadline);
}

// glibc keeps the lowest bit set while the function runs, and runs it again in a fork's child.
static int run_once(pthread_once_t *once, void function(void)) {
    const schedule_point *at = AT("pthread_once", once);
    schedule_pass(at);
    while (is_scheduled() && !schedule_is_alone() && *once & 1)
        schedule_block(at);
    int outcome = pthread_once(once, function);
    if (is_scheduled())
        schedule_wake(once, SIZE_MAX);
    return outcome;
}

static long call_kernel(long number, uint32_t *word, long operation, long value, long timeout,
                        long other_word, long mask) {
    if (number != SYS_futex || !is_scheduled())
        return syscall(number, word, operation, value, timeout, other_word, mask);
    const schedule_point *at = AT("a futex", word);
    const int kind = (int)operation & FUTEX_CMD_MASK;
    schedule_pass(at);
    if (kind != FUTEX_WAIT && kind != FUTEX_WAIT_BITSET)
        return (long)schedule_wake(word, kind == FUTEX_WAKE ? (uint32_t)value : SIZE_MAX);
    const bool waits = *word == (uint32_t)value;
    if (waits)
        (timeout ? schedule_yield : schedule_block)(at);
    if (waits && !timeout)
        return 0;
    errno = waits ? ETIMEDOUT : EAGAIN;
    return -1;
}

#define LIST_SCHEDULED(name, detail) {#name, scheduled_##name},

void waits_take_over(void) {
    static const redirection list[] = {{"pthread_create", scheduled_pthread_create},
                                       {"pthread_join", scheduled_pthread_join},
                                       {"pthread_cond_wait", scheduled_pthread_cond_wait},
                                       {"pthread_cond_timedwait", wait_until},
                                       {"pthread_cond_clockwait", wait_by_clock},
                                       {"pthread_once", run_once},
                                       {"syscall", call_kernel},
                                       FOR_EACH_LOCKING(LIST_SCHEDULED)
                                           FOR_EACH_WAKING(LIST_SCHEDULED)};
    imports_redirect(list, COUNT_OF(list));
}
