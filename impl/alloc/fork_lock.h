// An allocator's lock that is not held across a fork. Holding it would deadlock: after our handler,
// fork takes the locks of stdio and of other libraries' handlers, and their owners may be waiting
// for malloc. So the child may inherit it locked, by a thread that it does not have, and must then
// give up whatever the lock guarded.
#pragma once

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "base/compiler.h"

// Zeroed, it is unlocked.
typedef struct {
    pthread_mutex_t mutex;
    atomic_uint forks; // under way, or FORK_SETTLING
    _Atomic pid_t parent;
} fork_lock;

enum { FORK_SETTLING = INT_MAX };

// Called once in each child, before anything there takes the lock. `torn` means that a thread was
// holding it.
typedef void fork_recovery(void *guarded, bool torn);

// These three are for the handlers of fork.

static inline void fork_lock_prepare(fork_lock *lock) {
    lock->parent = getpid();
    lock->forks++;
}

static inline void fork_lock_in_parent(fork_lock *lock) {
    lock->forks--;
}

// An earlier handler may have started threads, so several may come here at once.
static inline void fork_lock_in_child(fork_lock *lock, fork_recovery *recover, void *guarded) {
    unsigned forks = lock->forks;
    if (forks != 0 && forks != FORK_SETTLING &&
        atomic_compare_exchange_strong(&lock->forks, &forks, FORK_SETTLING)) {
        bool torn = pthread_mutex_trylock(&lock->mutex) != 0;
        if (!torn)
            pthread_mutex_unlock(&lock->mutex);
        pthread_mutex_init(&lock->mutex, NULL);
        recover(guarded, torn);
        lock->forks = 0;
    }
    while (lock->forks == FORK_SETTLING)
        sched_yield();
}

// Other libraries' handlers may allocate in the child before ours has run.
static inline void fork_lock_take(fork_lock *lock, fork_recovery *recover, void *guarded) {
    if (UNLIKELY(lock->forks) && getpid() != lock->parent)
        fork_lock_in_child(lock, recover, guarded);
    pthread_mutex_lock(&lock->mutex);
}

static inline void fork_lock_give(fork_lock *lock) {
    pthread_mutex_unlock(&lock->mutex);
}
