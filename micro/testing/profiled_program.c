// Does some work, and then the extra that its argument names.
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"

enum { STEPS = 2000000, EXTRA = 8, PAGES = 4096, PAGE_BYTES = 4096 };

static NOINLINE void usual_work(void) {
    for (volatile uint64_t step = 0; step < STEPS; step++) {
    }
}

__attribute__((always_inline)) static inline void inlined_extra(void) {
    for (uint64_t step = 0, state = 1; step < (uint64_t)STEPS * EXTRA; step++) {
        state *= state;
        __asm__ volatile("" : "+r"(state));
    }
}

static NOINLINE void *extra_work(void *unused) {
    inlined_extra();
    return unused;
}

static NOINLINE void touch_pages(void) {
    size_t size = (size_t)PAGES * PAGE_BYTES;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += PAGE_BYTES)
        pages[at] = 1;
}

static void read_random_bytes(void) {
    static char bytes[1 << 18];
    int source = open("/dev/urandom", O_RDONLY);
    for (int i = 0; i < 4 * EXTRA && source >= 0; i++)
        (void)!read(source, bytes, sizeof bytes);
}

int main(int count, char **words) {
    const char *extra = count > 1 ? words[1] : "";
    pthread_t thread;
    usual_work();
    if (strcmp(extra, "call") == 0 || (strcmp(extra, "child") == 0 && fork() == 0))
        extra_work(NULL);
    if (strcmp(extra, "thread") == 0 && pthread_create(&thread, NULL, extra_work, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(extra, "sleep") == 0)
        usleep(50000);
    if (strcmp(extra, "kernel") == 0)
        read_random_bytes();
    if (strcmp(extra, "faults") == 0)
        touch_pages();
    wait(NULL);
    return 0;
}
