// Sharing work among the cores.
#pragma once

#include <stddef.h>

#include "base/compiler.h"

BEGIN_C

enum { THREADS_MAX = 256 };

// The cores that this thread may run on, at most THREADS_MAX.
size_t threads_available(void);

// `thread` is below the `threads` given to threads_run, for indexing scratch space.
typedef void thread_task(void *context, size_t index, size_t thread);

// Calls `task` for every index below `count` and waits. The caller works too, so everything
// still runs if no thread can be started.
void threads_run(size_t threads, thread_task *task, void *context, size_t count);

END_C
