#include "schedule/system.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/rng.h"
#include "base/system/imports.h"
#include "schedule/scheduler.h"

#define AT(what, address) (&(schedule_point){what, __builtin_return_address(0), address, true})

static const uint64_t SECOND = 1000000000, TICK = 1000;
// Later than any real time that a library's constructor has seen.
static uint64_t now_ns = UINT64_C(4000000000000000000);

static uint64_t nanoseconds(const struct timespec *time) {
    return (uint64_t)time->tv_sec * SECOND + (uint64_t)time->tv_nsec;
}

void system_clock_advance(uint64_t ns) {
    now_ns += ns;
}

void system_clock_reach(const struct timespec *deadline) {
    now_ns = max_size(now_ns, nanoseconds(deadline));
}

static int read_clock(clockid_t clock, struct timespec *now) {
    if (!is_scheduled())
        return clock_gettime(clock, now);
    now_ns += TICK;
    *now = (struct timespec){(time_t)(now_ns / SECOND), (long)(now_ns % SECOND)};
    return 0;
}

static int read_time_of_day(struct timeval *out) {
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    *out = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

static time_t read_seconds(time_t *copy) {
    struct timespec now;
    read_clock(CLOCK_REALTIME, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}

static int sleep_for(const schedule_point *at, const struct timespec *length) {
    if (!is_scheduled())
        return nanosleep(length, NULL);
    schedule_yield(at);
    now_ns += nanoseconds(length);
    return 0;
}

static int sleep_nanoseconds(const struct timespec *length) {
    return sleep_for(AT("nanosleep", NULL), length);
}

static int sleep_microseconds(useconds_t count) {
    return sleep_for(AT("usleep", NULL),
                     &(struct timespec){count / 1000000, count % 1000000 * 1000L});
}

static unsigned sleep_seconds(unsigned count) {
    return (unsigned)sleep_for(AT("sleep", NULL), &(struct timespec){count, 0});
}

static int give_way(void) {
    return sleep_for(AT("sched_yield", NULL), &(struct timespec){0});
}

static ssize_t draw_bytes(uint8_t *bytes, size_t count) {
    static rng generator;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)rng_next(&generator);
    return (ssize_t)count;
}

// Threads both share a core and differ in it.
static int core_number(void) {
    return (int)(schedule_running() % 2);
}

// Each of these takes an address or a size, at most five more integers or pointers, and gives one.
#define FOR_EACH_PASSED(X)                                                                         \
    X(mmap)                                                                                        \
    X(mmap64) X(munmap) X(mremap) X(madvise) X(mprotect) X(sbrk) X(memset) X(memcpy) X(memmove)

typedef long any_function(void *, long, long, long, long, long);

#define DEFINE_PASSED(name)                                                                        \
    static long passed_##name(void *first, long b, long c, long d, long e, long f) {               \
        any_function *volatile real = (any_function *)(void (*)(void))(name);                      \
        schedule_pass(AT(#name, first));                                                           \
        return real(first, b, c, d, e, f);                                                         \
    }
FOR_EACH_PASSED(DEFINE_PASSED)

#define LIST_PASSED(name) {#name, passed_##name},

void system_take_over(void) {
    static const redirection list[] = {
        {"clock_gettime", read_clock},  {"gettimeofday", read_time_of_day},
        {"time", read_seconds},         {"nanosleep", sleep_nanoseconds},
        {"usleep", sleep_microseconds}, {"sleep", sleep_seconds},
        {"sched_yield", give_way},      {"getrandom", draw_bytes},
        {"sched_getcpu", core_number},  FOR_EACH_PASSED(LIST_PASSED)};
    imports_redirect(list, COUNT_OF(list));
}
