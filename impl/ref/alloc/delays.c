#include "ref/alloc/delays.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/compiler.h"
#include "base/rng.h"
#include "base/system/imports.h"
#include "ref/alloc/wrappers.h"

static _Thread_local struct {
    delay_settings settings;
    rng generator;
    int timer;
    uint64_t end_ns;
} own;

bool delays_are_over(void) {
    return own.settings.duration_ms > 0 && clock_wall_ns() > own.end_ns;
}

static void hold_up(void) {
    if (delays_are_over())
        return;
    int saved = errno;
    long us = 1 + rng_below(&own.generator, own.settings.pause_us);
    // Not through libc, whose sleeps are points of cancellation.
    syscall(SYS_nanosleep, &(struct timespec){0, 1000 * us}, NULL);
    errno = saved;
}

static void set_timer(void) {
    enum { LEAST_NS = 8000 }; // or the thread would do nothing but take signals
    long ns = LEAST_NS + rng_below(&own.generator, 1000 * own.settings.interval_us);
    syscall(SYS_timer_settime, own.timer, 0, &(struct itimerspec){.it_value = {0, ns}}, NULL);
}

static void on_timer(int number) {
    (void)number;
    if (own.settings.interval_us == 0)
        return;
    hold_up();
    if (own.settings.budget == 0 || --own.settings.budget > 0)
        set_timer();
}

static bool delay_by_chance(void) {
    const bool delays = own.settings.odds > 0 && rng_below(&own.generator, own.settings.odds) == 0;
    if (delays)
        hold_up();
    return delays;
}

static long around_lock(const wrapped_call *call) {
    if (own.settings.spares_locks)
        return wrapped_call_make(call);
    delay_by_chance();
    const long result = wrapped_call_make(call);
    delay_by_chance();
    return result;
}

static long around_mapping(const wrapped_call *call) {
    enum { WAITS_MAX = 16 };
    static atomic_uint mappings;
    delay_by_chance();
    const long result = wrapped_call_make(call);
    mappings += strncmp(call->name, "mmap", 4) == 0;
    const unsigned before = mappings;
    // Another thread may be given those addresses while the allocator still has them on record.
    if (delay_by_chance() && own.settings.awaits_reuse &&
        (!strcmp(call->name, "munmap") || !strcmp(call->name, "mremap"))) {
        for (int waits = 0; waits < WAITS_MAX && mappings == before; waits++)
            hold_up();
        hold_up();
    }
    return result;
}

static long around(const wrapped_call *call) {
    // Only the locks' names begin with p.
    return call->name[0] == 'p' ? around_lock(call) : around_mapping(call);
}

#define FOR_EACH_DELAYED(X)                                                                        \
    X(pthread_mutex_lock)                                                                          \
    X(pthread_mutex_trylock)                                                                       \
    X(pthread_mutex_unlock)                                                                        \
    X(pthread_spin_lock)                                                                           \
    X(pthread_spin_unlock)                                                                         \
    X(pthread_rwlock_unlock)                                                                       \
    FOR_EACH_MAPPING_FUNCTION(X)
FOR_EACH_DELAYED(DEFINE_WRAPPER)

void delays_install(void) {
    static const redirection list[] = {FOR_EACH_DELAYED(LIST_WRAPPER)};
    imports_redirect(list, COUNT_OF(list));
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_RESTART}, NULL);
    prctl(PR_SET_TIMERSLACK, 1000, 0, 0, 0);
}

int delays_begin(delay_settings settings, uint64_t seed) {
    own.settings = settings;
    own.generator = rng_stream(seed, 0);
    own.end_ns = clock_wall_ns() + UINT64_C(1000000) * settings.duration_ms;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = gettid()};
    // Older C libraries' timer_create calls malloc.
    if (settings.interval_us == 0 ||
        syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &own.timer) != 0)
        return -1;
    set_timer();
    return own.timer;
}

void delays_end(int timer) {
    own.settings = (delay_settings){0};
    syscall(SYS_timer_delete, timer);
}
