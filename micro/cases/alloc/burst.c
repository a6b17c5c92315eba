#include "cases/alloc/copies.h"

#define COPIES copies_wanted

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    return driver_open(job, mode, (size_t)assay_number(job, "slots"));
}

// The last burst stays live, for the check.
static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    rng generator = at.generator;
    uint64_t calls = 0;
    for (uint64_t i = 0; i < iterations; i++) {
        calls += release_all(&at, mode) + at.slot_count;
        fill_all(&at, mode, &generator);
    }
    state->generator = generator;
    return calls;
}

static void prepare(assay_job *job) {
    driver_require_memory(job, copies_wanted(job) * (size_t)assay_number(job, "slots"),
                          driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case burst_case = {
    .name = "alloc/burst",
    .help = "allocates many blocks, then frees them in the same order",
    .params =
        (const assay_option[]){SLOTS_PARAM("8192"), SIZE_PARAMS("16", "1040"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 2e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(burst_case)
