// Scenes that use libslab.so as a program would. The first argument names one; it aborts on a
// fault.
#include <dlfcn.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/check.h"
#include "base/pages.h"
#include "base/system/kernel_file.h"

enum { MIB = 1 << 20, BLOCKS = 1 << 16 };

static const char *plugin_path;
static void *blocks[BLOCKS];

static size_t status_field(const char *name) {
    return kernel_file_number("/proc/self/status", name, SIZE_MAX);
}

static void free_a_scattered_burst(void) {
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = memset(malloc(16 + i % 2000), 7, 16 + i % 2000);
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i * 40503 % BLOCKS]);
}

// It calls no allocator. The alarm ends a wait that is in vain.
static void wait_until_small_and_alone(void) {
    while (status_field("VmRSS") > (size_t)16 * MIB || status_field("Threads") > 1)
        usleep(10000);
}

static void idle(void) {
    free_a_scattered_burst();
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        CHECK(status_field("Threads") == 1);
        free_a_scattered_burst();
        wait_until_small_and_alone();
        _exit(0);
    }
    // A thread that took signals would die of this one.
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    kill(getpid(), SIGUSR1);
    wait_until_small_and_alone();
    int outcome;
    CHECK(waitpid(child, &outcome, 0) == child && outcome == 0);
    // The process ends with its last thread, which is slab's.
    free_a_scattered_burst();
    pthread_exit(NULL);
}

static void threadless(void) {
    free_a_scattered_burst();
    CHECK(status_field("Threads") == 1);
}

// glibc 2.32 does not declare mallinfo2.
typedef struct {
    size_t arena, unused[2], hblks, hblkhd, unused_too[2], uordblks, fordblks, keepcost;
} wide_info;

static void info(void) {
    wide_info (*measure)(void);
    *(void **)&measure = dlsym(RTLD_DEFAULT, "mallinfo2");
    size_t before = measure().uordblks, usable = 0;
    for (size_t i = 0; i < 1000; i++)
        usable += malloc_usable_size(blocks[i] = malloc(1 + i * i / 4));
    void *huge = malloc((size_t)300 * MIB);
    wide_info full = measure();
    CHECK(full.uordblks == before + usable && full.arena == full.uordblks + full.fordblks);
    CHECK(full.hblks == 1 && full.hblkhd == malloc_usable_size(huge));
    free(huge);
    for (size_t i = 0; i < 1000; i++)
        free(blocks[i]);
    wide_info empty = measure();
    CHECK(empty.uordblks == before && empty.hblkhd == 0 && empty.keepcost > 0);
    malloc_trim(0);
    CHECK(measure().keepcost == 0);
}

static void *plugin_symbol(const char *name) {
    void *plugin = dlopen(plugin_path, RTLD_NOW | RTLD_DEEPBIND);
    CHECK(plugin);
    return dlsym(plugin, name);
}

static void deepbind(void) {
    void *(*allocate)(size_t);
    *(void **)&allocate = plugin_symbol("plugin_allocate");
    // This shows that it is glibc's: slab has no size of 24.
    CHECK(malloc_usable_size(allocate(24)) == 24);
    for (size_t size = 1; size < (size_t)64 * MIB; size *= 5) {
        char *block = memset(allocate(size), 7, size);
        CHECK(malloc_usable_size(block) >= size);
        block = realloc(block, 2 * size);
        CHECK(block[size - 1] == 7);
        free(block);
    }
}

// glibc keeps no stack this large, and frees its thread's variables under the lock on stacks.
static void loader(void) {
    void *(*touch)(void *);
    *(void **)&touch = plugin_symbol("plugin_touch_scratch");
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)64 * MIB);
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, &attributes, touch, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

static void limit(void) {
    const size_t room = (size_t)128 * MIB, most = status_field("VmSize") + room;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){most, most}) == 0);
    for (size_t size = 4096; size <= (size_t)4 * MIB; size *= 32) {
        size_t count = 0;
        while ((blocks[count] = malloc(size)))
            count++;
        CHECK(count * size > room * 7 / 8);
        while (count > 0)
            free(blocks[--count]);
    }
    while (!pages_map(room * 3 / 4, 0))
        usleep(10000);
}

static pthread_key_t late_key;

static void allocate_in_last_round(void *round) {
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(late_key, (char *)round + 1);
    else
        free(memset(blocks[0] = malloc(1000), 7, 1000));
}

static void *call_nothing(void *unused) {
    pthread_setspecific(late_key, (void *)1);
    return unused;
}

static void late_threads(void) {
    size_t settled = 0;
    CHECK(pthread_key_create(&late_key, allocate_in_last_round) == 0);
    for (int i = 0; i < 4000; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, call_nothing, NULL) == 0);
        pthread_join(thread, NULL);
        settled = i == 100 ? status_field("VmRSS") : settled;
    }
    CHECK(blocks[0] && status_field("VmRSS") < settled + (size_t)8 * MIB);
}

static void *take_runs(void *unused) {
    for (;;)
        free(blocks[1] = malloc((size_t)3 * MIB));
    return unused;
}

static void fork_beside_thread(int status, void *unused) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, take_runs, unused) == 0);
    for (int i = 0; i < 200; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(30);
            _exit(!(blocks[2] = malloc((size_t)3 * MIB)));
        }
        CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    }
}

static void only_exit(void) {}

// A handler that is registered this early runs after every library's destructors.
static void before_constructors(int count, char **words) {
    if (count > 1 && strcmp(words[1], "late-forks") == 0)
        on_exit(fork_beside_thread, NULL);
}

__attribute__((section(".preinit_array"),
               used)) static __typeof__(before_constructors) *const early = before_constructors;

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"idle", idle},
                  {"threadless", threadless},
                  {"info", info},
                  {"deepbind", deepbind},
                  {"loader", loader},
                  {"limit", limit},
                  {"late-threads", late_threads},
                  {"late-forks", only_exit}};
    alarm(60);
    plugin_path = words[count - 1];
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        if (count > 1 && strcmp(words[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
