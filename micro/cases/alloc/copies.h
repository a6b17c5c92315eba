// Runs a workload that was written for one thread on several at once. Each has its own blocks and
// its own random numbers.
#pragma once

#include "cases/alloc/driver.h"
#include "cases/alloc/thread_group.h"

#define COPIES_PARAM THREADS_PARAM("1", "each with its own blocks, on as many cores")

typedef driver *copy_opener(assay_job *job);
typedef uint64_t copy_task(driver *at, uint64_t amount);

typedef struct {
    size_t count;
    driver *drivers[THREAD_GROUP_MAX];
    uint64_t answers[THREAD_GROUP_MAX];
    assay_job *job;
    copy_opener *open;
    copy_task *task;
    uint64_t amount;
    thread_group team; // not started for a single copy
} copies;

static inline size_t copies_wanted(assay_job *job) {
    return (size_t)assay_number(job, "threads");
}

// Each is opened on the thread that will run it. The first is the caller's.
copies *copies_open(assay_job *job, size_t count, copy_opener *open);
// Runs the task on all at once, and adds up what they give.
uint64_t copies_run(copies *all, copy_task *task, uint64_t amount);
