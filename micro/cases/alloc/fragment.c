#include "cases/alloc/copies.h"

#define COPIES copies_wanted

enum { SURVIVOR_ODDS = 10, GROWTH = 8 };

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    return driver_open(job, mode, (size_t)assay_number(job, "slots"));
}

// The second phase asks for about as many bytes as the first left in holes that are too small.
static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    const driver at = *state;
    rng generator = at.generator;
    uint64_t calls = 0;
    for (uint64_t i = 0; i < iterations; i++) {
        calls += release_all(&at, mode) + at.slot_count;
        fill_all(&at, mode, &generator);
        for (uint32_t slot = 0; slot < at.slot_count; slot++) {
            show_progress(&at, slot);
            if (rng_below(&generator, SURVIVOR_ODDS) != 0) {
                release(&at, mode, slot);
                calls++;
            }
        }
        for (uint32_t slot = 0; slot < at.slot_count; slot += GROWTH) {
            show_progress(&at, slot);
            if (!at.slots[slot]) {
                fill(&at, mode, slot, GROWTH * random_size(&at, rng_next(&generator)));
                calls++;
            }
        }
    }
    state->generator = generator;
    return calls;
}

// The larger blocks do not fit the holes that the small ones leave.
static void prepare(assay_job *job) {
    driver_require_memory(job, 2 * copies_wanted(job) * (size_t)assay_number(job, "slots"),
                          driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case fragment_case = {
    .name = "alloc/fragment",
    .help = "fills the heap with small blocks, frees nine in ten, and goes on with larger ones",
    .params =
        (const assay_option[]){SLOTS_PARAM("131072"), SIZE_PARAMS("16", "256"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    ALLOC_CASE,
};
ASSAY_REGISTER(fragment_case)
