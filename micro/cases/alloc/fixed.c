#include "cases/alloc/driver.h"

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    driver *at = driver_open(job, mode, 2);
    at->size_min = (uint32_t)assay_number(job, "size");
    // A block that stays live, for the check to find overwritten.
    fill(at, mode, 1, at->size_min);
    return at;
}

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    for (uint64_t i = 0; i < iterations; i++) {
        fill(&at, mode, 0, at.size_min);
        release(&at, mode, 0);
    }
    return 2 * iterations;
}

static void prepare(assay_job *job) {
    driver_require_memory(job, 2, (size_t)assay_number(job, "size"), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case fixed_case = {
    .name = "alloc/fixed",
    .help = "allocates one size and frees it at once",
    .params =
        (const assay_option[]){
            {.name = "size", .fallback = "256", .help = "in bytes", .min = 1, .max = 1 << 30}, {0}},
    .flags = ASSAY_PRELOADS,
    ALLOC_CASE,
};
ASSAY_REGISTER(fixed_case)
