#include "schedule/system.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/rng.h"
#include "base/system/imports.h"
#include "ref/alloc/clocks.h"
#include "ref/alloc/sparse.h"
#include "ref/alloc/wrappers.h"
#include "schedule/scheduler.h"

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

static int sleep_for(const sleep_call *call) {
    if (!is_scheduled())
        return nanosleep(call->length, call->left);
    schedule_yield(&(schedule_point){call->name, call->site, NULL, true});
    now_ns += nanoseconds(call->length);
    return 0;
}

static int give_way(void) {
    return sleep_for(
        &(sleep_call){"sched_yield", __builtin_return_address(0), &(struct timespec){0}});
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

// Each of these takes an address or a size first.
static long around(const wrapped_call *call) {
    schedule_pass(&(schedule_point){call->name, call->site, (void *)call->arguments[0], true});
    return wrapped_call_make(call);
}

FOR_EACH_MAPPING_FUNCTION(DEFINE_WRAPPER)

static void *fill(void *to, int value, size_t bytes) {
    schedule_pass(&(schedule_point){"memset", __builtin_return_address(0), to, true});
    return sparse_fill(to, value, bytes);
}

static void *copy(void *to, const void *from, size_t bytes) {
    schedule_pass(&(schedule_point){"a copy", __builtin_return_address(0), to, true});
    return sparse_copy(to, from, bytes);
}

void system_take_over(void) {
    static const redirection list[] = {{"sched_yield", give_way},
                                       {"getrandom", draw_bytes},
                                       {"sched_getcpu", core_number},
                                       {"memset", fill},
                                       {"memcpy", copy},
                                       {"memmove", copy},
                                       FOR_EACH_MAPPING_FUNCTION(LIST_WRAPPER)};
    clocks_redirect(read_clock, sleep_for);
    imports_redirect(list, COUNT_OF(list));
}
