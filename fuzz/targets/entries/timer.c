#include "targets/entries/timer.h"

#include <dlfcn.h>
#include <glob.h>
#include <gnu/lib-names.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/system/kernel_file.h"

enum { MIB = 1 << 20, BURST_MIB = 48 };

// For at least five seconds. Nothing in it may allocate, since that would keep the timer going.
#define AWAIT(condition)                                                                           \
    for (int tries = 0; !(condition); usleep(5000))                                                \
    CHECK(tries++ < 1000 && #condition)

static size_t own_status(const char *name) {
    return kernel_file_number("/proc/self/status", name, 0);
}

static bool has_timer(void) {
    const char *setting = getenv("SLAB_TIMER");
    return !setting || strcmp(setting, "0") != 0;
}

static void burst(void) {
    void *blocks[BURST_MIB / 4];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK((blocks[i] = malloc(4 * MIB)) && memset(blocks[i], 7, 4 * MIB));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

static void *allocate_once(void *unused) {
    free(malloc(1));
    return unused;
}

static bool blocks_signal(const char *status, int number) {
    static char mask[KERNEL_LINE_SIZE];
    kernel_file_field(mask, status, "SigBlk");
    return strtoull(mask, NULL, 16) >> (number - 1) & 1;
}

static bool is_timer(const char *status) {
    static char name[KERNEL_LINE_SIZE];
    kernel_file_field(name, status, "Name");
    return strcmp(name, "slab-timer") == 0;
}

static void check_timer_thread(void) {
    glob_t tasks;
    CHECK(glob("/proc/self/task/*/status", GLOB_NOSORT, NULL, &tasks) == 0);
    // If this thread was held up for long, the timer has come and gone.
    const char *newest = tasks.gl_pathv[tasks.gl_pathc - 1];
    AWAIT(is_timer(newest) || own_status("Threads") == 1);
    CHECK(blocks_signal(newest, SIGUSR1) || own_status("Threads") == 1);
    CHECK(!blocks_signal("/proc/self/status", SIGUSR1));
    globfree(&tasks);
}

// A child starts without the timer, and gets its own when it keeps taking memory again.
static void time_child(void) {
    int ending;
    const pid_t child = fork();
    if (child == 0) {
        size_t bursts = 0;
        for (; own_status("Threads") == 1 && bursts < 6; bursts++)
            burst();
        _exit(bursts > 0 && (bursts < 6) == has_timer() ? 0 : 1);
    }
    CHECK(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);
}

void time_two_threads(void) {
    pthread_t thread;
    allocate_once(NULL);
    CHECK(pthread_create(&thread, NULL, allocate_once, NULL) == 0);
    pthread_join(thread, NULL);
    AWAIT(own_status("Threads") == 1);
    const size_t before = own_status("RssAnon");
    const uint64_t start = clock_wall_ns();
    burst();
    if (has_timer()) {
        check_timer_thread();
        AWAIT(own_status("RssAnon") < before + BURST_MIB / 3 * MIB);
        CHECK(clock_wall_ns() - start >= 400000000);
        AWAIT(own_status("Threads") == 1);
    }
    CHECK(own_status("Threads") == 1 && own_status("RssAnon") < before + BURST_MIB / 3 * MIB);
    burst();
    time_child();
}

static void *load_library(void *unused) {
    CHECK(dlopen(LIBRESOLV_SO, RTLD_NOW) && own_status("Threads") == 2);
    free(malloc(MIB));
    CHECK(own_status("Threads") == 2U + has_timer());
    return unused;
}

// The heap is large, and the second thread's first call comes from the loader.
void call_from_loader(void) {
    pthread_t thread;
    void *large = malloc(BURST_MIB * MIB);
    CHECK(own_status("Threads") == 1 && pthread_create(&thread, NULL, load_library, NULL) == 0);
    pthread_join(thread, NULL);
    free(large);
}

// There is no room for its stack.
void fail_to_start_timer(void) {
    enum { SIZE = MIB / 4 };
    void *blocks[BURST_MIB * MIB / SIZE];
    struct rlimit before;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK((blocks[i] = malloc(SIZE)) && memset(blocks[i], 7, SIZE));
    const size_t full = own_status("RssAnon");
    CHECK(getrlimit(RLIMIT_AS, &before) == 0 &&
          setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max}) == 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2) {
        free(blocks[i]);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        CHECK(mallinfo().keepcost <= 6 * MIB);
    }
    setrlimit(RLIMIT_AS, &before);
    CHECK(own_status("Threads") == 1 && own_status("RssAnon") < full - BURST_MIB / 4 * MIB);
}
