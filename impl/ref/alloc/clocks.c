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

static int (*read_clock)(clockid_t, struct timespec *), (*sleep_for)(const sleep_call *);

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

#define SLEEP(name, ...) sleep_for(&(sleep_call){name, __builtin_return_address(0), __VA_ARGS__})

static int sleep_nanoseconds(const struct timespec *length, struct timespec *left) {
    return SLEEP("nanosleep", length, left);
}

static int sleep_microseconds(useconds_t count) {
    return SLEEP("usleep", &(struct timespec){count / 1000000, count % 1000000 * 1000L});
}

static unsigned sleep_seconds(unsigned count) {
    SLEEP("sleep", &(struct timespec){count, 0});
    return 0;
}

void clocks_redirect(int reader(clockid_t, struct timespec *), int sleeper(const sleep_call *)) {
    read_clock = reader;
    sleep_for = sleeper;
    const redirection list[] = {
        {"clock_gettime", reader},          {"time", read_seconds},
        {"gettimeofday", read_time_of_day}, {"nanosleep", sleep_nanoseconds},
        {"usleep", sleep_microseconds},     {"sleep", sleep_seconds}};
    imports_redirect(list, COUNT_OF(list));
}

static struct timespec shifted(struct timespec time, int64_t ns) {
    int64_t part = time.tv_nsec + ns % SECOND + SECOND;
    return (struct timespec){time.tv_sec + ns / SECOND + part / SECOND - 1, part % SECOND};
}

static int read_ahead(clockid_t clock, struct timespec *now) {
    int outcome = clock_gettime(clock, now);
    if (outcome == 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID)
        *now = shifted(*now, lead_ns);
    return outcome;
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
static int sleep_briefly(const sleep_call *call) {
    enum { SECONDS_MAX = 3600 };
    const struct timespec *wanted = call->length;
    if (wanted->tv_sec > SECONDS_MAX || (wanted->tv_sec == 0 && wanted->tv_nsec < 50 * MILLISECOND))
        return nanosleep(wanted, call->left);
    int64_t ns = wanted->tv_sec * SECOND + wanted->tv_nsec;
    usleep((useconds_t)(ns / 100 / 1000));
    lead_ns += ns;
    return 0;
}

static int sleep_by_clock(clockid_t clock, int flags, const struct timespec *deadline,
                          struct timespec *left) {
    return clock_nanosleep(clock, flags, flags & TIMER_ABSTIME ? TRUE_DEADLINE : deadline, left);
}

void clocks_take_over(void) {
    static const redirection list[] = {{"pthread_cond_timedwait", wait_for_condition},
                                       {"pthread_cond_clockwait", wait_by_clock},
                                       {"sem_timedwait", wait_for_semaphore},
                                       {"clock_nanosleep", sleep_by_clock}};
    clocks_redirect(read_ahead, sleep_briefly);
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
