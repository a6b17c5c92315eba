// An allocator of your own, for the `alloc` cases: per-thread lists of small blocks in front of
// glibc's malloc. Its one switch is the environment variable CACHE, which 0 turns off.
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void libc_free(void *block) __asm__("__libc_free");

enum { STEP = 16, CLASSES = 65, DEPTH = 64 };

// Every block is glibc's, so calloc, realloc and the aligned calls can be left to it.
static __thread __attribute__((tls_model("initial-exec"))) struct {
    void *first[CLASSES];
    unsigned char depth[CLASSES];
    bool registered, exiting;
} cache;

static bool enabled;
static pthread_key_t exit_key;

static void empty_cache(void *unused) {
    (void)unused;
    cache.exiting = true;
    for (size_t list = 0; list < CLASSES; list++)
        for (void *block; (block = cache.first[list]); libc_free(block))
            cache.first[list] = *(void **)block;
}

__attribute__((constructor)) static void start(void) {
    const char *chosen = getenv("CACHE");
    enabled = pthread_key_create(&exit_key, empty_cache) == 0 && !(chosen && *chosen == '0');
}

// A block of list k has at least k STEP + 8 bytes, as glibc's do.
void *malloc(size_t size) {
    size_t list = size < STEP * CLASSES ? (size + 7) / STEP : CLASSES;
    void *block = list < CLASSES ? cache.first[list] : NULL;
    if (!block)
        return libc_malloc(size);
    cache.first[list] = *(void **)block;
    cache.depth[list]--;
    return block;
}

void free(void *block) {
    size_t list = block && enabled ? (malloc_usable_size(block) - 8) / STEP : CLASSES;
    if (list >= CLASSES || cache.depth[list] == DEPTH || cache.exiting) {
        libc_free(block);
        return;
    }
    if (!cache.registered)
        cache.registered = pthread_setspecific(exit_key, &cache) == 0;
    *(void **)block = cache.first[list];
    cache.first[list] = block;
    cache.depth[list]++;
}
