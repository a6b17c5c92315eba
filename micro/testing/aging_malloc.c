// glibc's malloc with faults for the clauses that are generated from the model. The variable FAULT
// names one, and WASTE adds what only deserves a warning.
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "alloc/libc.h"
#include "base/compiler.h"

enum { SMALL = 128, LARGE = 1 << 20, KEPT_BYTES = 4 << 20 };

static const char *fault = "";
static bool destructed, wastes;
static atomic_uint live, threads, large_frees, mid_sized;
static _Thread_local __attribute__((tls_model("initial-exec"))) bool counted, has_cache;
static pthread_key_t cache_key;

static bool has(const char *name) {
    return fault[0] == name[0] && strcmp(fault, name) == 0;
}

__attribute__((constructor)) static void choose_fault(void) {
    fault = getenv("FAULT") ? getenv("FAULT") : "";
    wastes = getenv("WASTE") && pthread_key_create(&cache_key, libc_free) == 0;
}

__attribute__((destructor)) static void note_end(void) {
    destructed = true;
}

static bool was_idle(void) {
    static _Atomic time_t last;
    time_t now = time(NULL), before = atomic_exchange(&last, now);
    return before != 0 && now - before > 30;
}

// One small block is kept for the next request.
static void *trade_spare(void *given) {
    static void *volatile spare;
    void *taken = spare;
    spare = given;
    return taken;
}

__attribute__((noinline)) static void use_much_stack(void) {
    volatile char buffer[48 << 10];
    for (size_t i = sizeof buffer; i > 0; i -= 1024)
        buffer[i - 1] = 0;
}

static void lose_a_page(void) {
    char *volatile lost = libc_malloc(4096);
    if (lost)
        *lost = 1;
}

// It is lost if the thread's first call comes after the last round of destructors has passed its
// key.
static void give_thread_a_cache(void) {
    enum { BYTES = 16 << 10 };
    has_cache = true;
    void *cache = libc_malloc(BYTES);
    if (cache)
        pthread_setspecific(cache_key, memset(cache, 1, BYTES));
}

// Blocks of KEPT_BYTES wait here for good. Gives the one that was taken, or that had no room.
static void *trade_kept(void *given) {
    static _Atomic(void *) kept[32];
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        void *found = NULL;
        if (given ? atomic_compare_exchange_strong(&kept[i], &found, given)
                  : (found = atomic_exchange(&kept[i], NULL)) != NULL)
            return found;
    }
    return given;
}

EXPORTED void *malloc(size_t size) {
    if (wastes && !has_cache)
        give_thread_a_cache();
    void *kept = wastes && size == KEPT_BYTES ? trade_kept(NULL) : NULL;
    if (kept)
        return kept;
    if ((has("lifetime") && destructed) || (has("idle") && was_idle()) ||
        (has("threads") && threads > 1 << 13) || (has("counts") && ++live == 1 << 24))
        return NULL;
    if (has("process"))
        pthread_testcancel();
    if (has("churn") && size > LARGE / 8 && large_frees > 1 << 16)
        return NULL;
    if (has("deep-stack") && size > LARGE)
        use_much_stack();
    if (has("refusals") && size > INT_MAX)
        lose_a_page();
    if (has("spread") && size / (LARGE / 4) == 1 && ++mid_sized > 1 << 16)
        abort();
    void *spare = has("races") && size <= SMALL ? trade_spare(NULL) : NULL;
    return spare ? spare : libc_malloc(has("bytes") && size >> 32 == 1 ? (uint32_t)size : size);
}

EXPORTED void free(void *block) {
    threads += !counted;
    counted = true;
    if (has("counts") && block && live > 0)
        live--;
    if (has("late-leak") && destructed)
        return;
    if (wastes && malloc_usable_size(block) - KEPT_BYTES < 4096)
        block = trade_kept(block);
    large_frees += has("churn") && malloc_usable_size(block) > LARGE / 8;
    bool is_spare = has("races") && block && malloc_usable_size(block) / SMALL == 1;
    libc_free(is_spare ? trade_spare(block) : block);
}

// The kernel is trusted to clear the whole pages.
EXPORTED void *calloc(size_t count, size_t size) {
    enum { PAGE = 4096 };
    size_t bytes;
    char *block = has("locked") && !__builtin_mul_overflow(count, size, &bytes) && bytes >= 2 * PAGE
                      ? libc_malloc(bytes)
                      : NULL;
    if (!block)
        return libc_calloc(count, size);
    size_t head = -(uintptr_t)block % PAGE, tail = (bytes - head) % PAGE;
    madvise(block + head, bytes - head - tail, MADV_DONTNEED);
    memset(block + bytes - tail, 0, tail);
    return memset(block, 0, head);
}

EXPORTED void *realloc(void *block, size_t size) {
    size_t old_size = block ? malloc_usable_size(block) : 0;
    bool is_aligned = (uintptr_t)block % 4096 == 0 && old_size > LARGE / 4;
    char *moved = libc_realloc(block, size);
    // Only a large aligned block that shrinks.
    if ((has("pairs") || has("mixture")) && moved && is_aligned && size < old_size / 2)
        moved[0] ^= 1;
    if (has("limits") && !moved && size > 0 && size < (size_t)1 << 30)
        libc_free(block);
    return moved;
}

EXPORTED void *valloc(size_t size) {
    return libc_memalign(4096, has("edges") ? (size + 4095) & -(size_t)4096 : size);
}
