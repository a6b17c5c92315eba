#include "cases/alloc/copies.h"

#define COPIES copies_wanted

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    return driver_open(job, mode, (size_t)assay_number(job, "slots"));
}

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    uint64_t calls = 0;
    for (uint64_t i = 0; i < iterations; i++) {
        for (size_t size = at.size_min; size < at.size_min + at.size_span; size += size / 8 + 8) {
            calls += release_all(&at, mode) + at.slot_count;
            for (uint32_t slot = 0; slot < at.slot_count; slot++) {
                show_progress(&at, slot);
                fill(&at, mode, slot, size);
            }
        }
    }
    return calls;
}

static void prepare(assay_job *job) {
    driver_require_memory(job, copies_wanted(job) * (size_t)assay_number(job, "slots"),
                          (size_t)assay_number(job, "max"), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case sweep_case = {
    .name = "alloc/sweep",
    .help = "allocates and frees a few blocks of each size in turn, an eighth larger each time",
    .params =
        (const assay_option[]){SLOTS_PARAM("32"), SIZE_PARAMS("8", "32768"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 1e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(sweep_case)
