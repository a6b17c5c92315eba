// A lock that was never taken is seen when it is released, even on one thread. The target is linked
// with --wrap=pthread_mutex_unlock.
#include <pthread.h>

#include "base/check.h"

// NOLINTBEGIN(*-reserved-*): the linker's names

int __real_pthread_mutex_unlock(pthread_mutex_t *lock);

int __wrap_pthread_mutex_unlock(pthread_mutex_t *lock) {
    CHECK(pthread_mutex_trylock(lock) != 0 && "a lock is released that is not held");
    return __real_pthread_mutex_unlock(lock);
}

// NOLINTEND(*-reserved-*)
