#include "cases/alloc/copies.h"

#define COPIES copies_wanted
#define JUDGED_CALLS 2000

enum { PAGE_BYTES = 4096 };

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    for (uint64_t i = 0; i < iterations; i++) {
        uint64_t bits = rng_next(&state->generator);
        uint32_t slot = random_slot(&at, bits);
        size_t size = random_size(&at, bits);
        assay_progress(at.job);
        release(&at, mode, slot);
        fill(&at, mode, slot, size);
        for (size_t offset = PAGE_BYTES; mode == MODE_TIMED && offset < size; offset += PAGE_BYTES)
            ((volatile uint8_t *)at.slots[slot])[offset] = 1;
    }
    return 2 * iterations;
}

// Long enough for an allocator that keeps its memory to have faulted it in.
static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    driver *at = driver_open_full(job, mode, (size_t)assay_number(job, "slots"));
    work(at, mode, (uint64_t)16 * at->slot_count);
    return at;
}

static void prepare(assay_job *job) {
    driver_require_memory(job, copies_wanted(job) * (size_t)assay_number(job, "slots"),
                          driver_mean_size(job), true);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case large_case = {
    .name = "alloc/large",
    .help = "replaces large blocks at random, and touches each of their pages",
    .params =
        (const assay_option[]){
            SLOTS_PARAM("16"), SIZE_PARAMS("65536", "4194304"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 5e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(large_case)
