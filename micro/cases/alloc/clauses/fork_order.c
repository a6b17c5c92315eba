// In each scene a thread holds a lock that fork needs, waits until the forking thread sleeps, and
// then allocates. If the allocator's handler has taken the allocator's lock by then, neither can go
// on. So the deadlock comes on the first try, with no race to win.
#include "cases/alloc/clauses/fork_order.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCENE_WORD "--fork-scene"

// Waits are counted, and not timed, so that being stopped or starved does not use them up.
enum { WAIT_MS = 5, SLEEP_WAITS = 100, DEADLOCK_WAITS = 400 };
enum { SCENE_DEADLOCKED = 70, SCENE_UNAVAILABLE };

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint steps;
static atomic_bool holding, forking;
static _Atomic pid_t flusher;

static void lock_library(void) {
    pthread_mutex_lock(&library_lock);
}

static void unlock_library(void) {
    pthread_mutex_unlock(&library_lock);
}

static void lock_stream(void) {
    flockfile(stdin);
}

static void unlock_stream(void) {
    funlockfile(stdin);
}

typedef struct {
    const char *name;
    void (*lock)(void), (*unlock)(void);
    const char *cause;
} scene;

static const scene scenes[] = {
    {"handler", lock_library, unlock_library,
     "its fork handler takes its lock before another library's handler runs, while a thread "
     "allocates under that library's mutex; register yours on the first malloc"},
    {"stdio", lock_stream, unlock_stream,
     "its fork handler takes its lock before glibc locks the list of stdio streams, which "
     "fflush(NULL) holds while a thread allocates under a stream's lock, as getline does"},
};

static const scene *playing;

// An allocator's handler may spin instead, so this gives up after a while.
static void await_sleep(pid_t thread) {
    char path[64], text[512];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    for (int waits = 0; waits < SLEEP_WAITS; waits++, steps++) {
        poll(NULL, 0, WAIT_MS);
        int file = open(path, O_RDONLY | O_CLOEXEC);
        ssize_t length = file < 0 ? 0 : read(file, text, sizeof text);
        if (file >= 0)
            close(file);
        const char *name_end = length > 2 ? memrchr(text, ')', (size_t)length - 2) : NULL;
        if (name_end && name_end[2] == 'S')
            return;
    }
}

// A new thread and many sizes, so that no cache can serve them all.
static void *allocate_under_lock(void *unused) {
    static void *blocks[2000];
    playing->lock();
    holding = true;
    while (!forking)
        poll(NULL, 0, 1);
    await_sleep(getpid());
    for (size_t i = 0; i < COUNT_OF(blocks); i++, steps++)
        blocks[i] = malloc(i % 100 == 99 ? (size_t)8 << i / 100 : 16 + i % 64 * 16);
    for (size_t i = 0; i < COUNT_OF(blocks); i++, steps++)
        free(blocks[i]);
    playing->unlock();
    return unused;
}

static void *flush_every_stream(void *unused) {
    flusher = gettid();
    fflush(NULL);
    return unused;
}

static void *watch(void *unused) {
    for (unsigned seen = 0, waits = 0; waits < DEADLOCK_WAITS; poll(NULL, 0, WAIT_MS)) {
        waits = steps == seen && forking ? waits + 1 : 0;
        seen = steps;
    }
    _exit(SCENE_DEADLOCKED);
    return unused;
}

static void start_thread(void *task(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, task, NULL) != 0)
        _exit(SCENE_UNAVAILABLE);
}

// A library's constructor may run before that of a preloaded allocator, and a handler that is
// registered earlier runs later. This function runs before every constructor, and does what such a
// library does. It allocates first, so an allocator that registers on its first call is in time.
static void before_constructors(int count, char **words, char **environment) {
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        if (count == 3 && strcmp(words[1], SCENE_WORD) == 0 &&
            strcmp(words[2], scenes[i].name) == 0)
            playing = &scenes[i];
    if (!playing || playing->lock != lock_library)
        return;
    environ = environment; // libc has yet to set it, and the allocator's switches are there
    free(malloc(1));
    pthread_atfork(lock_library, unlock_library, unlock_library);
}

__attribute__((section(".preinit_array"),
               used)) static __typeof__(before_constructors) *const early = before_constructors;

__attribute__((constructor)) static void play_scene(void) {
    if (!playing)
        return;
    start_thread(watch);
    start_thread(allocate_under_lock);
    while (!holding)
        poll(NULL, 0, 1);
    if (playing->lock == lock_stream) {
        start_thread(flush_every_stream);
        while (!flusher)
            poll(NULL, 0, 1);
        await_sleep(flusher);
    }
    forking = true;
    _exit(fork() < 0 ? SCENE_UNAVAILABLE : 0);
}

status contract_fork_order(contract_run *run) {
    for (const scene *next = scenes; next < scenes + COUNT_OF(scenes); next++) {
        snprintf(run->activity, CALL_TEXT_SIZE, "fork while a thread allocates under a lock (%s)",
                 next->name);
        int ending = 0;
        pid_t child = fork();
        if (child == 0) {
            execl("/proc/self/exe", "assay", SCENE_WORD, next->name, NULL);
            _exit(SCENE_UNAVAILABLE);
        }
        if (child < 0 || waitpid(child, &ending, 0) != child ||
            (WIFEXITED(ending) && WEXITSTATUS(ending) == SCENE_UNAVAILABLE))
            return FAIL(&run->why, STATUS_UNAVAILABLE, "cannot start a process or a thread");
        if (WIFEXITED(ending) && WEXITSTATUS(ending) == SCENE_DEADLOCKED)
            return FAIL(&run->why, STATUS_FAULT, "fork deadlocks: %s", next->cause);
        if (ending != 0)
            return FAIL(&run->why, STATUS_FAULT, "it crashed in a %s%s", run->activity,
                        next->lock == lock_library ? ", or when called before its constructor"
                                                   : "");
        run->progress(run->context);
    }
    return STATUS_OK;
}
