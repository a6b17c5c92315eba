// The process's pool, and a heap for each of its threads. Only libslab.so has this folder.
#pragma once

#include "alloc/slab.h"

// Any other model would have the loader call malloc.
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define INTERNAL __attribute__((visibility("hidden")))
// For timer_start_if_wanted, from an exported function.
#define CALLER __builtin_return_address(0)

extern INTERNAL slab_pool process_pool;
// Every fast path misses on it.
extern INTERNAL slab_heap no_heap;
extern INTERNAL THREAD_LOCAL slab_heap *thread_heap;
// The same, unless the program has replaced something that C++'s operators must go through.
extern INTERNAL THREAD_LOCAL slab_heap *operator_heap;

static ALWAYS_INLINE slab_heap *thread_heap_or_null(void) {
    return thread_heap == &no_heap ? NULL : thread_heap;
}

void pool_ensure(void);

// The thread's heap, or NULL. One that is exiting only borrows it, until thread_leave.
slab_heap *thread_enter(void);
// Gives the block back to the caller, and sets errno if there is none.
void *thread_leave(slab_heap *heap, void *block, const void *caller);
// The heap for a free, or NULL.
slab_heap *thread_enter_to_free(void);

// Whether the process's malloc, free and plain operators are all this library's.
bool operators_are_direct(void);
