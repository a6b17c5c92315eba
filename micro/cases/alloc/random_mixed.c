#include "cases/alloc/copies.h"

#define COPIES copies_wanted

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    rng generator = at.generator;
    for (uint64_t i = 0; i < iterations; i++) {
        uint64_t bits = rng_next(&generator);
        uint32_t slot = random_slot(&at, bits);
        if (at.slots[slot])
            release(&at, mode, slot);
        else
            fill(&at, mode, slot, random_size(&at, bits));
    }
    state->generator = generator;
    return iterations;
}

// After two calls a slot, half of them are full to within 1%, and stay so.
static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    driver *at = driver_open(job, mode, (size_t)assay_number(job, "slots"));
    for (uint32_t slot = 0; slot < at->slot_count; slot++) {
        show_progress(at, slot);
        work(at, mode, 2);
    }
    return at;
}

static void prepare(assay_job *job) {
    driver_require_memory(job, copies_wanted(job) * ((size_t)assay_number(job, "slots") / 2 + 1),
                          driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case random_mixed_case = {
    .name = "alloc/random_mixed",
    .help = "picks a slot at random, and frees it if it is full or else fills it",
    .params =
        (const assay_option[]){SLOTS_PARAM("256"), SIZE_PARAMS("16", "1040"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS,
    ALLOC_CASE,
};
ASSAY_REGISTER(random_mixed_case)
