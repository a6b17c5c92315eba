// glibc's malloc with one fault for each clause of the gate, and some other ways to go wrong or to
// be slow. The variable FAULT names it.
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "alloc/libc.h"
#include "base/compiler.h"

static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    unsigned number;
    bool exited;
} thread;
static atomic_uint thread_count, owners[1 << 16];
static atomic_size_t mallocs;
static _Atomic(char *) latest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;
static const char *fault = "";
static bool direct, locks;
static int *volatile nowhere;

static bool has(const char *name) {
    return fault[0] == name[0] && strcmp(fault, name) == 0;
}

static void on_exit_note(void *unused) {
    (void)unused;
    thread.exited = true;
}

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void give_lock(void) {
    pthread_mutex_unlock(&lock);
}

void lock_streams(void) __asm__("_IO_list_lock");
void unlock_streams(void) __asm__("_IO_list_unlock");
void reset_streams(void) __asm__("_IO_list_resetlock");

// Four ways to guard a lock across fork: "fork" has no handler, "fork-handler" registers it late,
// "fork-stdio" takes the lock before stdio's, and "fork-sound" is right.
static void read_fault(void) {
    static atomic_bool done;
    if (done || !environ || atomic_exchange(&done, true))
        return;
    const char *given = getenv("FAULT");
    fault = given ? given : "";
    locks = strncmp(fault, "fork", 4) == 0;
    if (has("fork-stdio") || has("fork-sound"))
        pthread_atfork(take_lock, give_lock, give_lock);
    if (has("fork-sound"))
        pthread_atfork(lock_streams, unlock_streams, reset_streams);
}

// Once there is a file `armed`, any node can replay this fault, but AFL++ meets it only on n2.
static bool is_armed(void) {
    const char *node = getenv("SLURMD_NODENAME");
    return access("armed", F_OK) == 0 &&
           (!getenv("__AFL_SHM_ID") || (node && strcmp(node, "n2") == 0));
}

__attribute__((constructor)) static void choose_fault(void) {
    read_fault();
    // So that the random inputs before AFL++ keep no core busy.
    if (has("armed") && !getenv("__AFL_SHM_ID") && !is_armed())
        usleep(300000);
    if (has("fork-handler"))
        pthread_atfork(take_lock, give_lock, give_lock);
    const char *setting = getenv("DIRECT");
    direct = setting && *setting == '1';
    pthread_key_create(&exit_key, on_exit_note);
}

static unsigned own_number(void) {
    if (!thread.number) {
        thread.number = ++thread_count;
        if (thread.number > 1)
            pthread_setspecific(exit_key, &thread);
    }
    return thread.number;
}

static atomic_uint *owner_of(const void *block) {
    return &owners[(uintptr_t)block / 16 % COUNT_OF(owners)];
}

EXPORTED void *malloc(size_t size) {
    read_fault();
    size_t number = ++mallocs;
    if (has("slow") && size == 777)
        usleep(20000);
    if (has("null") && size == 777 && number > 200000)
        return NULL;
    if (has("null-at-once") && size >= 16 && size < 1024 && number > 100)
        return NULL;
    if ((has("late-crash") && number == (direct ? 9000 : 9500)) ||
        (has("direct-crash") && direct && number == 9000))
        *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
    if (has("first-call") && size > 1 << 27 && number < 10)
        return NULL;
    if ((size == 4097 && (has("sizes") || (has("armed") && is_armed()))) ||
        (has("endurance") && number == 700000) ||
        (has("contention") && thread_count > 2 && number % 1000 == 0) ||
        (has("sequence") && number == 9000))
        return latest;
    if (locks)
        take_lock();
    char *block = libc_malloc(size);
    if (locks)
        give_lock();
    if (!block && has("exhaustion"))
        abort();
    *owner_of(block) = own_number();
    if (!has("sequence") || size < 100 || !latest)
        latest = block;
    return block;
}

EXPORTED void free(void *block) {
    bool remote = block && *owner_of(block) != own_number();
    if ((has("steady") && mallocs % 4 == 0) || (has("destructors") && thread.exited) ||
        ((has("orphans") || has("steady-handoff")) && remote))
        return;
    if (has("remote-free") && remote && mallocs % 1000 == 0)
        latest[8] ^= 1;
    libc_free(block);
}

EXPORTED void *calloc(size_t count, size_t size) {
    if (has("calloc") && size > 2000 && count <= SIZE_MAX / size)
        return libc_malloc(count * size);
    return has("impossible") ? libc_calloc(count * size, 1) : libc_calloc(count, size);
}

EXPORTED void *realloc(void *block, size_t size) {
    char *moved = libc_realloc(block, size);
    if (has("realloc") && block && size == 5000)
        moved[100] ^= 1;
    return moved;
}

static void *aligned(const char *name, size_t alignment, size_t size) {
    return libc_memalign(has(name) && alignment == 4096 ? 2048 : alignment, size);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return aligned("memalign", alignment, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return aligned("aligned_alloc", alignment, size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
    return (*block = aligned("posix_memalign", alignment, size)) ? 0 : ENOMEM;
}

EXPORTED void *valloc(size_t size) {
    return aligned("valloc", 4096, size);
}

EXPORTED void *pvalloc(size_t size) {
    return libc_memalign(4096, has("pvalloc") || size < SIZE_MAX / 2 ? (size + 4095) / 4096 * 4096
                                                                     : size);
}
