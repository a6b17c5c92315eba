#include "ref/alloc/clocks.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/system/imports.h"

static const int64_t SECOND = 1000000000, MILLISECOND = 1000000;
static _Atomic int64_t lead_ns;

static struct timespec shifted(struct timespec time, int64_t ns) {
    int64_t part = time.tv_nsec + ns % SECOND + SECOND;
    return (struct timespec){time.tv_sec + ns / SECOND + part / SECOND - 1, part % SECOND};
}

static int read_clock(clockid_t clock, struct timespec *now) {
    int outcome = clock_gettime(clock, now);
    if (outcome == 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID)
        *now = shifted(*now, lead_ns);
    return outcome;
}

static time_t read_seconds(time_t *copy) {
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}

static int read_time_of_day(struct timeval *out, void *zone) {
    struct timespec now;
    (void)zone;
    read_clock(CLOCK_REALTIME, &now);
    if (out)
        *out = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

// A deadline comes from a clock that is ahead, so the kernel is given the true one.
static struct timespec *true_deadline(struct timespec *out, const struct timespec *deadline) {
    *out = shifted(*deadline, -lead_ns);
    return out;
}

#define TRUE_DEADLINE true_deadline(&(struct timespec){0}, deadline)

static int wait_for_condition(pthread_cond_t *condition, pthread_mutex_t *lock,
                              const struct timespec *deadline) {
    return pthread_cond_timedwait(condition, lock, TRUE_DEADLINE);
}

static int wait_by_clock(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                         const struct timespec *deadline) {
    return pthread_cond_clockwait(condition, lock, clock, TRUE_DEADLINE);
}

static int wait_for_semaphore(sem_t *semaphore, const struct timespec *deadline) {
    return sem_timedwait(semaphore, TRUE_DEADLINE);
}

// The clocks make up for what is cut from a sleep.
static int sleep_briefly(const struct timespec *wanted, struct timespec *left) {
    enum { SECONDS_MAX = 3600 };
    if (wanted->tv_sec > SECONDS_MAX || (wanted->tv_sec == 0 && wanted->tv_nsec < 50 * MILLISECOND))
        return nanosleep(wanted, left);
    int64_t ns = wanted->tv_sec * SECOND + wanted->tv_nsec;
    usleep((useconds_t)(ns / 100 / 1000));
    lead_ns += ns;
    return 0;
}

static int sleep_by_clock(clockid_t clock, int flags, const struct timespec *deadline,
                          struct timespec *left) {
    return clock_nanosleep(clock, flags, flags & TIMER_ABSTIME ? TRUE_DEADLINE : deadline, left);
}

static int sleep_microseconds(useconds_t count) {
    return sleep_briefly(&(struct timespec){count / 1000000, count % 1000000 * 1000L}, NULL);
}

static unsigned sleep_seconds(unsigned count) {
    sleep_briefly(&(struct timespec){count, 0}, NULL);
    return 0;
}

void clocks_take_over(void) {
    static const redirection list[] = {{"clock_gettime", read_clock},
                                       {"time", read_seconds},
                                       {"gettimeofday", read_time_of_day},
                                       {"pthread_cond_timedwait", wait_for_condition},
                                       {"pthread_cond_clockwait", wait_by_clock},
                                       {"sem_timedwait", wait_for_semaphore},
                                       {"clock_nanosleep", sleep_by_clock},
                                       {"nanosleep", sleep_briefly},
                                       {"usleep", sleep_microseconds},
                                       {"sleep", sleep_seconds}};
    imports_redirect(list, COUNT_OF(list));
}

void clocks_advance(int64_t ms) {
    lead_ns += MILLISECOND * ms;
}

void clocks_leap(uint64_t luck) {
    static const int64_t leaps_ms[] = {110, 600, 1100, 2100, 5100, 11000, 61000, 3601000};
    static const int64_t FIFTY_DAYS_MS = 4320000000, YEAR_MS = 31536000000;
    bool far = luck / COUNT_OF(leaps_ms) % 32 == 0 && lead_ns / MILLISECOND < YEAR_MS;
    clocks_advance(far ? FIFTY_DAYS_MS : leaps_ms[luck % COUNT_OF(leaps_ms)]);
}
