// glibc's malloc with one fault for each clause that is generated from the model. The variable
// FAULT names it.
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

enum { SMALL = 128, LARGE = 1 << 20 };

static const char *fault = "";
static bool destructed;
static atomic_uint live, threads, large_frees;
static _Thread_local __attribute__((tls_model("initial-exec"))) bool counted;

static bool has(const char *name) {
    return fault[0] == name[0] && strcmp(fault, name) == 0;
}

__attribute__((constructor)) static void choose_fault(void) {
    fault = getenv("FAULT") ? getenv("FAULT") : "";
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

EXPORTED void *malloc(size_t size) {
    if ((has("lifetime") && destructed) || (has("idle") && was_idle()) ||
        (has("threads") && threads > 1 << 13) || (has("counts") && ++live == 1 << 24))
        return NULL;
    if (has("process"))
        pthread_testcancel();
    if (has("churn") && size > LARGE / 8 && large_frees > 1 << 16)
        return NULL;
    void *spare = has("races") && size <= SMALL ? trade_spare(NULL) : NULL;
    return spare ? spare : libc_malloc(has("bytes") && size >> 32 == 1 ? (uint32_t)size : size);
}

EXPORTED void free(void *block) {
    threads += !counted;
    counted = true;
    if (has("counts") && block && live > 0)
        live--;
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
