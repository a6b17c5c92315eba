#include "cases/alloc/driver.h"
#include "cases/alloc/thread_group.h"

#define RELIES_ON RELIES_ON_THREADS

enum { REPLACEMENTS = 2000 };

static ALWAYS_INLINE void live_briefly(const driver *shared, driver_mode mode, size_t thread) {
    const driver at = *shared;
    uint32_t own_slots = at.slot_count / *(const uint32_t *)at.own;
    rng generator = rng_stream(at.generator.state, thread);
    for (int i = 0; i < REPLACEMENTS; i++) {
        uint64_t bits = rng_next(&generator);
        uint32_t slot = (uint32_t)thread * own_slots + rng_scale((uint32_t)bits, own_slots);
        release(&at, mode, slot);
        fill(&at, mode, slot, random_size(&at, bits));
    }
}

static void run_thread(void *at, size_t thread) {
    IN_MODE((driver *)at, live_briefly, at, thread);
}

// `slots` is for each thread.
static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    uint32_t *threads = assay_memory(job, sizeof *threads);
    *threads = (uint32_t)assay_number(job, "threads");
    driver *at = driver_open_full(job, mode, *threads * (size_t)assay_number(job, "slots"));
    at->own = threads;
    return at;
}

static ALWAYS_INLINE uint64_t work(driver *at, driver_mode mode, uint64_t iterations) {
    uint32_t threads = *(const uint32_t *)at->own;
    (void)mode;
    for (uint64_t i = 0; i < iterations; i++) {
        rng_next(&at->generator);
        run_on_new_threads(at->job, 0, threads, run_thread, at);
    }
    return iterations * threads * 2 * REPLACEMENTS;
}

static void prepare(assay_job *job) {
    driver_require_memory(job,
                          (size_t)assay_number(job, "threads") * (size_t)assay_number(job, "slots"),
                          driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case thread_churn_case = {
    .name = "alloc/thread_churn",
    .help = "short-lived threads replace the blocks that those before them left",
    .params = (const assay_option[]){THREADS_PARAM("2", "at once, on as many cores"),
                                     SLOTS_PARAM("256"),
                                     SIZE_PARAMS("16", "1040"),
                                     {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 2e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(thread_churn_case)
