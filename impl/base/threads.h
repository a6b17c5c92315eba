// Sharing work among the cores.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

BEGIN_C

enum { THREADS_MAX = 256 };

// The cores that this thread may run on, at most THREADS_MAX.
size_t threads_available(void);
// For fuzzers: makes that `cores` for the whole process. With `in_turn` no thread is started, and
// tasks take each thread's number in turn, so a run repeats exactly. Call it while no threads run.
void threads_pretend(size_t cores, bool in_turn);

// `thread` is below the `threads` given to threads_run, for indexing scratch space.
typedef void thread_task(void *context, size_t index, size_t thread);

// Calls `task` for every index below `count` and waits. The caller works too, so everything
// still runs if no thread can be started.
void threads_run(size_t threads, thread_task *task, void *context, size_t count);

typedef void range_task(void *context, size_t first, size_t end);

// The same for [0, count), cut into ranges of `share`.
void threads_share(size_t threads, range_task *task, void *context, size_t count, size_t share);

typedef status fallible_task(void *context, size_t index, reason *why);

// The same for tasks that may fail. All of them run, and the lowest index that fails is reported.
status threads_try(size_t threads, fallible_task *task, void *context, size_t count, reason *why);

END_C
