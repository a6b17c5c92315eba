#include "cases/alloc/copies.h"

#define COPIES copies_wanted
#define RELIES_ON RELIES_ON_REALLOC
#define JUDGED_CALLS 100000

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    driver *at = driver_open(job, mode, (size_t)assay_number(job, "slots"));
    at->own = assay_memory(job, at->slot_count * sizeof(size_t));
    return at;
}

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    rng generator = at.generator;
    size_t *sizes = at.own;
    for (uint64_t i = 0; i < iterations; i++) {
        uint32_t slot = random_slot(&at, rng_next(&generator));
        size_t size = sizes[slot] ? sizes[slot] + sizes[slot] / 2 + 1 : at.size_min;
        sizes[slot] = size < at.size_min + at.size_span ? size : 0;
        if (sizes[slot])
            allocate(&at, mode, (alloc_call){CALL_REALLOC, slot, size, 0});
        else
            release(&at, mode, slot);
    }
    state->generator = generator;
    return iterations;
}

// Copies write to whole blocks. Sizes grow by half, so most blocks are far below max.
static void prepare(assay_job *job) {
    driver_require_memory(job, copies_wanted(job) * (size_t)assay_number(job, "slots"),
                          driver_mean_size(job) / 2, true);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case realloc_case = {
    .name = "alloc/realloc",
    .help = "grows random blocks by half, from min until they pass max",
    .params =
        (const assay_option[]){SLOTS_PARAM("64"), SIZE_PARAMS("16", "65536"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 1e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(realloc_case)
