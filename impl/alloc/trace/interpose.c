// The library that `assay record` preloads. glibc does the allocating, under one lock, so that the
// recorded order is the true one.
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "alloc/fork_lock.h"
#include "alloc/libc.h"
#include "alloc/trace/writer.h"
#include "base/numbers.h"
#include "base/pages.h"

static fork_lock lock;
static unsigned threads_seen;
// `depth` lets the writer call what may allocate.
static _Thread_local __attribute__((tls_model("initial-exec"))) unsigned thread_number, depth;

static void restart(void *unused, bool torn) {
    (void)unused;
    writer_restart(torn);
    threads_seen = thread_number = 0;
}

static void enter(void) {
    if (depth++ == 0)
        fork_lock_take(&lock, restart, NULL);
}

static void leave(void) {
    if (--depth == 0)
        fork_lock_give(&lock);
}

static void before_fork(void) {
    fork_lock_prepare(&lock);
}

static void in_parent(void) {
    fork_lock_in_parent(&lock);
}

static void in_child(void) {
    fork_lock_in_child(&lock, restart, NULL);
}

__attribute__((constructor)) static void guard_forks(void) {
    libc_register_atfork(before_fork, in_parent, in_child, NULL);
}

// A call that failed changed nothing, and is left out.
static void *note(record_kind kind, void *block, void *old, size_t size, size_t alignment) {
    int saved = errno, cancelling;
    if (!thread_number)
        thread_number = ++threads_seen;
    // Opening a file may act on a cancellation, which malloc must not.
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    if (block || (old && size == 0))
        writer_note((thread_number - 1) % LANES_MAX, kind, block, old, size, alignment);
    leave();
    pthread_setcancelstate(cancelling, NULL);
    errno = saved;
    return block;
}

EXPORTED void *malloc(size_t size) {
    enter();
    return note(RECORD_MALLOC, libc_malloc(size), NULL, size, 0);
}

EXPORTED void *calloc(size_t count, size_t size) {
    enter();
    return note(RECORD_CALLOC, libc_calloc(count, size), NULL, count * size, 0);
}

EXPORTED void *realloc(void *block, size_t size) {
    enter();
    return note(RECORD_REALLOC, libc_realloc(block, size), block, size, 0);
}

EXPORTED void free(void *block) {
    enter();
    libc_free(block);
    note(RECORD_FREE, NULL, block, 0, 0);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    enter();
    void *block = libc_memalign(alignment, size);
    return note(RECORD_MEMALIGN, block, NULL, size,
                block ? (size_t)1 << bit_length(max_size(alignment, sizeof(void *)) - 1) : 0);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

EXPORTED int posix_memalign(void **out, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block)
        *out = block;
    return block ? 0 : ENOMEM;
}

EXPORTED void *valloc(size_t size) {
    return memalign(page_size(), size);
}

EXPORTED void *pvalloc(size_t size) {
    return valloc(max_size(size, align_up(size, page_size())));
}
