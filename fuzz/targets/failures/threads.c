// Work is shared among real threads, some of which cannot be started.
#include "base/threads.h"

#include <sched.h>
#include <stdatomic.h>

#include "targets/failures/scenes.h"

enum { TASKS_MAX = 64 };

typedef struct {
    size_t threads, count;
    uint64_t failing; // a bit for each task
    atomic_uint runs[TASKS_MAX];
} job;

static status run_task(void *opaque, size_t index, reason *why) {
    job *work = opaque;
    work->runs[index]++;
    return work->failing >> index & 1 ? FAIL(why, STATUS_INVALID, "%c", (int)('0' + index))
                                      : STATUS_OK;
}

static status run_all(void *opaque, reason *why) {
    job work = *(const job *)opaque;
    const status outcome = EXPOSED(threads_try(work.threads, run_task, &work, work.count, why));
    for (size_t i = 0; i < TASKS_MAX; i++)
        CHECK(work.runs[i] == (i < work.count));
    CHECK(outcome == (work.failing ? STATUS_INVALID : STATUS_OK));
    CHECK(!work.failing || why->text[0] == '0' + __builtin_ctzll(work.failing));
    return STATUS_OK;
}

void share_work(subject *on, rng *generator) {
    job work = {1 + choose(&on->input, 8), choose(&on->input, TASKS_MAX)};
    work.failing = rng_next(generator) & ((UINT64_C(1) << work.count) - 1);
    cpu_set_t allowed;
    threads_pretend(0, false);
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
          threads_available() == min_size((size_t)CPU_COUNT(&allowed), THREADS_MAX));
    expect(sweep(&on->input, run_all, &work, &on->why), &on->why);
}
