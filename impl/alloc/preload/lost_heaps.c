#include "alloc/preload/lost_heaps.h"

#include <errno.h>
#include <signal.h>
#include <sys/single_threaded.h>

// Each new thread may lose one heap, so it must look at more than one.
enum { LOOKS = 2, PROCESS_ID_BITS = 22 };

static atomic_uint forks;
static _Atomic(slab_heap *) next_to_look_at;

// The count of forks tells a child from an ancestor that had the same number.
static uint64_t process_tag(pid_t process) {
    return (uint64_t)(forks << PROCESS_ID_BITS | (uint32_t)process) << 32;
}

static void release_if_lost(slab_heap *heap, pid_t process) {
    uint64_t owner = heap->thread_id;
    if (owner >> 32 << 32 == process_tag(process) && tgkill(process, (pid_t)owner, 0) != 0 &&
        errno == ESRCH && atomic_compare_exchange_strong(&heap->thread_id, &owner, 0))
        heap_release(heap);
}

void lost_heaps_enrol(slab_heap *own) {
    if (__libc_single_threaded)
        return;
    const pid_t process = getpid();
    for (int look = 0; look < LOOKS; look++) {
        slab_heap *heap = next_to_look_at;
        heap = heap ? heap : own->pool->heaps;
        next_to_look_at = heap->next;
        release_if_lost(heap, process);
    }
    own->thread_id = process_tag(process) | (uint32_t)gettid();
}

void lost_heaps_withdraw(slab_heap *own) {
    own->thread_id = 0;
}

void lost_heaps_in_child(void) {
    forks++;
}
