// The C library's entry points over slab, with a heap for each thread. Only libslab.so has this.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

#include "alloc/audit.h"
#include "alloc/slab.h"
#include "alloc/switches.h"
#include "base/pages.h"

// Any other model would have the loader call malloc.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

// libc frees a little after a thread's last destructor, when a new heap would never be released.
// So a thread that only frees gets a heap once it has done more than that.
enum { FREES_WITHOUT_HEAP = 64 };

static slab_pool pool;
static slab_heap no_heap;
static pthread_key_t exit_key;

static THREAD_LOCAL slab_heap *thread_heap = &no_heap;
static THREAD_LOCAL unsigned heapless_frees;
static THREAD_LOCAL bool exiting;

static void on_thread_exit(void *heap) {
    thread_heap = &no_heap;
    exiting = true;
    heap_release(heap);
}

static void start_pool(void) {
    pool_init(&pool, &kernel_pages, slab_switches_from_environment());
    CHECK(pthread_key_create(&exit_key, on_thread_exit) == 0);
}

static void ensure_pool(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_pool);
}

static void before_fork(void) {
    fork_lock_prepare(&pool.lock);
}

static void in_parent(void) {
    fork_lock_in_parent(&pool.lock);
}

// Other threads' heaps may be half changed. They are never used again.
static void in_child(void) {
    pool_in_child(&pool);
}

__attribute__((constructor)) static void guard_forks(void) {
    ensure_pool();
    pthread_atfork(before_fork, in_parent, in_child);
}

// Any other thread might still be running.
__attribute__((destructor)) static void audit_at_exit(void) {
    if (CHECKED && __libc_single_threaded && pool.epoch == 0)
        slab_audit(&pool);
}

#if CHECKED
// For the fuzz target `races`, which calls it while no thread is in a call.
EXPORTED void assay_audit(void) {
    slab_audit(&pool);
}
#endif

// The thread's heap, or NULL. One that is exiting only borrows it, until `leave`.
static slab_heap *enter(void) {
    if (LIKELY(thread_heap != &no_heap))
        return thread_heap;
    ensure_pool();
    slab_heap *heap = heap_acquire(&pool);
    if (heap && !exiting) {
        thread_heap = heap;
        pthread_setspecific(exit_key, heap);
    }
    return heap;
}

static void *leave(slab_heap *heap, void *block) {
    if (UNLIKELY(heap != thread_heap) && heap)
        heap_release(heap);
    if (UNLIKELY(!block))
        errno = ENOMEM;
    return block;
}

static NOINLINE void *allocate(size_t size, size_t alignment) {
    slab_heap *heap = enter();
    return leave(heap, heap ? slab_allocate_aligned(heap, size, alignment) : NULL);
}

EXPORTED void *malloc(size_t size) {
    void *block;
    return slab_try_allocate(&pool, thread_heap, &block, size) ? block : allocate(size, BLOCK_MIN);
}

static NOINLINE void free_slowly(void *block) {
    if (!block)
        return;
    int saved = errno;
    if (thread_heap == &no_heap && !exiting && ++heapless_frees > FREES_WITHOUT_HEAP)
        enter();
    slab_free_slowly(&pool, thread_heap == &no_heap ? NULL : thread_heap, block);
    errno = saved;
}

EXPORTED void free(void *block) {
    if (!slab_try_free(&pool, thread_heap, block))
        free_slowly(block);
}

// A product that overflows becomes a size that no allocation can have.
static size_t array_size(size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

EXPORTED void *calloc(size_t count, size_t size) {
    slab_heap *heap = enter();
    return leave(heap, heap ? slab_allocate_zeroed(heap, array_size(count, size)) : NULL);
}

EXPORTED void *realloc(void *block, size_t size) {
    if (!block)
        return malloc(size);
    if (size == 0) {
        free(block);
        return NULL;
    }
    slab_heap *heap = enter();
    return leave(heap, heap ? slab_resize(heap, block, size) : NULL);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size) {
    return realloc(block, array_size(count, size));
}

static bool is_power_of_two(size_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    if (is_power_of_two(alignment))
        return allocate(size, alignment);
    errno = EINVAL;
    return NULL;
}

// As in glibc, an alignment is rounded up to a power of two.
EXPORTED void *memalign(size_t alignment, size_t size) {
    unsigned bits = bit_length(max_size(alignment, 1) - 1);
    return aligned_alloc(bits < 64 ? (size_t)1 << bits : 0, size);
}

EXPORTED int posix_memalign(void **out, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = allocate(size, alignment);
    if (block)
        *out = block;
    return block ? 0 : ENOMEM;
}

EXPORTED void *valloc(size_t size) {
    return allocate(size, page_size());
}

// A block that is aligned to a page always has whole pages.
EXPORTED void *pvalloc(size_t size) {
    return valloc(size);
}

EXPORTED size_t malloc_usable_size(void *block) {
    return block ? slab_usable_size(&pool, block) : 0;
}

EXPORTED int malloc_trim(size_t pad) {
    (void)pad;
    if (thread_heap != &no_heap)
        heap_tidy(thread_heap);
    ensure_pool();
    heap_tidy_orphans(&pool);
    return pool_trim(&pool);
}
