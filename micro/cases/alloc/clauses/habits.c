#include "cases/alloc/clauses/habits.h"

#include <dlfcn.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "cases/alloc/allocators.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/race.h"
#include "cases/alloc/model/trial.h"

enum { STEPS = 600, CHILD_PATIENCE_MS = 3000 };

static void live_on_threads(rng *generator) {
    mixture_in_each_band(mixture_quick_range(true), generator, STEPS);
}

static void live_alone(rng *generator) {
    mixture_in_each_band(mixture_quick_range(false), generator, STEPS);
}

static void live_in_handler(void) {
    static rng generator;
    live_alone(&generator);
}

// These run while the allocator's own handlers hold its locks.
static void register_fork_handlers(void) {
    pthread_atfork(live_in_handler, live_in_handler, live_in_handler);
}

static void live_and_exit(void *generator) {
    live_on_threads(generator);
    exit(0);
}

// An allocator may start a thread, or ask the system for its settings, once its heap is large.
static void provoke_threads(rng *generator) {
    static const life burst = {.size = 20000, .count = BLOCKS_MAX},
                      larger[] = {{.size = 120000, .count = BLOCKS_MAX},
                                  {.size = 12 << 20, .count = 4}};
    mixture_finish();
    cohort group = cohort_begin(&burst, 0);
    for (int round = 0; round < 3; round++)
        cohort_finish(&group);
    for (size_t i = 0; i < COUNT_OF(larger); i++) {
        group = cohort_begin(&larger[i], 0);
        cohort_finish(&group);
    }
    live_alone(generator);
}

static void fork_and_exit(rng *generator) {
    provoke_threads(generator);
    trial_doing("fork");
    trial_require(trial_apart(live_and_exit, generator, CHILD_PATIENCE_MS));
}

// From then on pthread_setspecific calls calloc.
static void take_many_keys(void) {
    pthread_key_t key;
    for (int i = 0; i < 100; i++)
        pthread_key_create(&key, NULL);
}

static volatile sig_atomic_t was_signalled;

static void note_signal(int number) {
    was_signalled = number;
}

static void wait_for_signal(rng *generator) {
    enum { DELIVERY_MS = 30 };
    sigset_t blocked;
    provoke_threads(generator);
    *trial.activity = '\0';
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    signal(SIGUSR1, note_signal);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    kill(getpid(), SIGUSR1);
    poll(NULL, 0, DELIVERY_MS);
    if (sigtimedwait(&blocked, NULL, &(struct timespec){0}) != SIGUSR1 || was_signalled)
        trial_fail(
            "a thread that the allocator started took a signal that the program had blocked");
}

static void *live_while_cancelled(void *generator) {
    pthread_cancel(pthread_self());
    provoke_threads(generator);
    if (trial.trim)
        trial.trim(0);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return NULL;
}

static void cancel_thread(rng *generator) {
    void *result;
    pthread_join(start_thread(live_while_cancelled, generator), &result);
    if (result == PTHREAD_CANCELED)
        trial_fail("the thread ended inside the allocator, where POSIX allows no cancellation");
}

// Not through the ledger, which needs more stack than this thread has.
static void *call_plainly(void *unused) {
    enum { COUNT = 2000, BYTES = 16 << 20 };
    static void *blocks[COUNT];
    for (size_t size = 24; size < BYTES / 4; size *= 3) {
        const size_t count = min_size(COUNT, BYTES / size);
        trial_doing("%zu x malloc(%zu) or so; realloc; free", count, size);
        for (size_t i = 0; i < count; i++)
            blocks[i] = trial.table->malloc(size + i * 16 % size);
        for (size_t first = 0; first < 2; first++)
            for (size_t i = first; i < count; i += 2)
                trial.table->free(i % 64 ? blocks[i] : trial.table->realloc(blocks[i], 2 * size));
        if (trial.trim)
            trial.trim(0);
        trial_progress();
    }
    return unused;
}

static void use_small_stack(rng *generator) {
    enum { STACK_BYTES = 32 << 10 };
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // It is refused if the allocator's thread-local storage would not fit.
    if (pthread_create(&thread, &attributes, call_plainly, generator) == 0)
        pthread_join(thread, NULL);
}

static void exit_amid_threads(rng *generator) {
    delays_install();
    race_scene scene = race_draw_below(TO_4M, generator);
    scene.exits = true;
    race_run(&scene);
}

static void race_in_child(void *generator) {
    race_small_blocks(generator, 8);
}

static void *fork_and_race(void *generator) {
    live_alone(generator);
    trial_require(trial_apart(race_in_child, generator, CHILD_PATIENCE_MS));
    return NULL;
}

// The child's one thread is then not the one that the program began with.
static void fork_on_thread(rng *generator) {
    delays_install();
    pthread_join(start_thread(fork_and_race, generator), NULL);
}

static void tune_and_ask(rng *generator) {
    static const int settings[][2] = {{M_PERTURB, 0x5a},     {M_MMAP_THRESHOLD, 8 << 10},
                                      {M_TRIM_THRESHOLD, 0}, {M_TOP_PAD, 0},
                                      {M_MXFAST, 0},         {M_ARENA_MAX, 1},
                                      {M_MMAP_MAX, 0}};
    struct mallinfo (*measure)(void);
    *(void **)&measure = comes_with_malloc("mallinfo") ? dlsym(RTLD_DEFAULT, "mallinfo") : NULL;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        trial_doing("mallopt(%d, %d), mallinfo and malloc_trim", settings[i][0], settings[i][1]);
        if (comes_with_malloc("mallopt"))
            mallopt(settings[i][0], settings[i][1]);
        if (measure)
            measure();
        if (trial.trim)
            trial.trim((size_t)100 << 3 * i);
        live_on_threads(generator);
    }
}

static void end_well(void) {
    _exit(0);
}

// No C++ code is here to catch, so a throw goes on to std::terminate.
static void fail_with_handler(const extension *entry, const char *setter) {
    void (*set)(void handler(void));
    *(void **)&set = dlsym(RTLD_DEFAULT, setter);
    if (!set)
        _exit(0);
    set(end_well);
    extension_call(entry, NULL, SIZE_MAX / 4, 64);
    _exit(1);
}

static void expect_new_handler(void *entry) {
    fail_with_handler(entry, "_ZSt15set_new_handlerPFvvE");
}

static void expect_throw(void *entry) {
    fail_with_handler(entry, "_ZSt13set_terminatePFvvE");
}

static void use_cxx(rng *generator) {
    for (int round = 0; round < 8; round++)
        live_on_threads(generator);
    for (extension *entry = extensions; entry < extensions + NEW_FORMS; entry++) {
        if (!entry->address || strchr(entry->arguments, 't'))
            continue;
        alloc_call_spell(trial.activity, (alloc_call){CALL_MALLOC, 0, SIZE_MAX / 4, 64, entry});
        if (!trial_survives(expect_new_handler, entry))
            trial_fail("the new-handler was not called");
        if (!trial_survives(expect_throw, entry))
            trial_fail("it did not throw");
    }
}

#define AT_EXIT                                                                                    \
    { "at an exit while other threads allocate", NULL, exit_amid_threads }

const habit habits[HABITS] = {
    {"in a fork whose child calls exit", NULL, fork_and_exit},
    {"in a program that took 100 thread-specific keys first", take_many_keys, live_on_threads},
    {"in a program that waits for a signal", NULL, wait_for_signal},
    {"on a thread whose cancellation is pending", NULL, cancel_thread},
    {"in the child of a fork by another thread than the first", NULL, fork_on_thread},
    {"on a thread with a stack of 32 KiB", NULL, use_small_stack},
    {"after mallopt", NULL, tune_and_ask},
    {"in a C++ program", NULL, use_cxx, true},
    AT_EXIT,
    AT_EXIT,
    AT_EXIT,
    AT_EXIT,
    AT_EXIT,
    AT_EXIT,
    AT_EXIT,
    {"with fork handlers that allocate, and were registered before the first call",
     register_fork_handlers, fork_and_exit}};
