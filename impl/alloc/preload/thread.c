#include "alloc/preload/thread.h"

#include <errno.h>
#include <sys/single_threaded.h>

#include "alloc/audit.h"
#include "alloc/libc.h"
#include "alloc/preload/lost_heaps.h"
#include "alloc/preload/timer.h"
#include "alloc/switches.h"

// libc frees a little after a thread's last destructor, when a new heap would never be released.
// So a thread that only frees gets a heap once it has done more than that.
enum { FREES_WITHOUT_HEAP = 64 };

slab_pool process_pool;
// Threads move its tops at random, so its floors are above any.
slab_heap no_heap = {.floor = {[0 ... KIND_COUNT - 1] = (void **)UINTPTR_MAX}};
static pthread_key_t exit_key;

THREAD_LOCAL slab_heap *thread_heap = &no_heap, *operator_heap = &no_heap;
static THREAD_LOCAL slab_heap *held_for_fork;
static THREAD_LOCAL unsigned heapless_frees;
static THREAD_LOCAL bool exiting;

static void on_thread_exit(void *heap) {
    thread_heap = operator_heap = &no_heap;
    exiting = true;
    lost_heaps_withdraw(heap);
    heap_release(heap);
    timer_start_if_wanted(NULL);
}

static void start_pool(void) {
    pool_init(&process_pool, &kernel_pages, slab_switches_from_environment());
    CHECK(pthread_key_create(&exit_key, on_thread_exit) == 0);
}

void pool_ensure(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_pool);
}

static NOINLINE slab_heap *find_heap(void) {
    pool_ensure();
    slab_heap *heap = heap_acquire(&process_pool);
    if (heap && !exiting) {
        thread_heap = heap;
        operator_heap = operators_are_direct() ? heap : &no_heap;
        pthread_setspecific(exit_key, heap);
        lost_heaps_enrol(heap);
    }
    return heap;
}

slab_heap *thread_enter(void) {
    return LIKELY(thread_heap != &no_heap) ? thread_heap : find_heap();
}

void *thread_leave(slab_heap *heap, void *block, const void *caller) {
    if (UNLIKELY(heap != thread_heap) && heap)
        heap_release(heap);
    timer_start_if_wanted(caller);
    if (UNLIKELY(!block))
        errno = ENOMEM;
    return block;
}

slab_heap *thread_enter_to_free(void) {
    if (thread_heap == &no_heap && !exiting && ++heapless_frees > FREES_WITHOUT_HEAP)
        find_heap();
    return thread_heap_or_null();
}

// The child goes on with this thread's heap, so no visitor may be in it. Later handlers may
// allocate, so it must have its heap by now.
static void before_fork(void) {
    held_for_fork = exiting ? NULL : thread_enter();
    if (held_for_fork)
        heap_hold(held_for_fork);
    fork_lock_prepare(&process_pool.lock);
}

static void in_parent(void) {
    fork_lock_in_parent(&process_pool.lock);
    if (held_for_fork)
        heap_let_go(held_for_fork);
}

static void in_child(void) {
    pool_in_child(&process_pool);
    lost_heaps_in_child();
    if (held_for_fork)
        heap_let_go(held_for_fork);
    timer_allow();
}

__attribute__((constructor)) static void guard_forks(void) {
    pool_ensure();
    libc_register_atfork(before_fork, in_parent, in_child, NULL);
    timer_allow();
}

// Any other thread might still be running.
__attribute__((destructor)) static void audit_at_exit(void) {
    if (CHECKED && __libc_single_threaded && !process_pool.was_torn)
        slab_audit(&process_pool);
}

#if CHECKED
// For the fuzz target `races`, which calls it while no thread is in a call.
EXPORTED void assay_audit(void) {
    timer_wait_for_exit();
    slab_audit(&process_pool);
}
#endif
