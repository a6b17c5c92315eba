// Makes MEMORY_CASE from the `prepare` and `begin` of workload.tmpl.h, and from one more function:
//   void play(at)   one iteration, which first frees whatever the last one left

#define JUDGED_CALLS 1
#define CHECK_BLOCKS holding_check
#define REPORT_MORE holding_report

static uint64_t work(driver *at, driver_mode mode, uint64_t iterations) {
    (void)mode;
    uint64_t before = holding_of(at)->calls;
    for (uint64_t i = 0; i < iterations; i++)
        play(at);
    return holding_of(at)->calls - before;
}

#include "cases/alloc/workload.tmpl.h"

// An iteration is long, so fresh workers after every few would take most of the time.
#define MEMORY_CASE ALLOC_CASE, .worker_seconds = 0.2
