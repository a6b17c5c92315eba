#include "alloc/preload/timer.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

#include "alloc/pool/release.h"
#include "alloc/tidy.h"

// The program's thread-local variables take part of the stack.
enum { STACK_BYTES = 1 << 20 };

// A child of vfork or of a bare clone shares or copies this, and must not start threads.
static _Atomic pid_t allowed_process;
static atomic_uint live_timers;

void timer_allow(void) {
    live_timers = 0;
    allowed_process = getpid();
}

static bool change_state(timer_state from, timer_state to) {
    return atomic_compare_exchange_strong(&process_pool.timer, &from, to);
}

static void wait_a_tick(void) {
    nanosleep(&(struct timespec){.tv_nsec = TICK_MILLISECONDS * 1000000L}, NULL);
}

static void *tick_while_needed(void *unused) {
    prctl(PR_SET_NAME, "slab-timer");
    do {
        do
            wait_a_tick();
        while (slab_tick(&process_pool));
        process_pool.timer = TIMER_OFF;
        // A call may have ended just now, and counted on us.
    } while (slab_tick(&process_pool) && change_state(TIMER_OFF, TIMER_RUNNING));
    live_timers--;
    return unused;
}

// The loader allocates and frees while it holds locks that pthread_create takes.
static bool is_in_loader(const void *code) {
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)_r_debug.r_ldbase;
    if (!header)
        return false;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD &&
            (uintptr_t)code - (uintptr_t)header - segments[i].p_vaddr < segments[i].p_memsz)
            return true;
    return false;
}

// It takes none of the program's signals.
static bool start_thread(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    live_timers++;
    bool started = pthread_create(&thread, &attributes, tick_while_needed, NULL) == 0;
    live_timers -= !started;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void timer_start(const void *caller) {
    int saved = errno;
    if (is_in_loader(caller) || getpid() != allowed_process) {
        // It stays wanted, but there may be no later call.
        pool_release(&process_pool, process_pool.switches.idle_bytes / UNIT_BYTES);
    } else if (change_state(TIMER_WANTED, TIMER_RUNNING) && !start_thread()) {
        process_pool.timer = TIMER_REFUSED;
        slab_trim(&process_pool, thread_heap_or_null());
    }
    errno = saved;
}

void timer_wait_for_exit(void) {
    while (live_timers > 0)
        wait_a_tick();
}
