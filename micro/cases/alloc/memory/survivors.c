#include "cases/alloc/memory/holding.h"

static driver *begin(assay_job *job, driver_mode mode) {
    return holding_open(job, mode, holding_block_count(job));
}

static void play(driver *at) {
    uint32_t odds = (uint32_t)assay_number(at->job, "one_in");
    let_go_range(at, 0, at->slot_count);
    hold_range(at, 0, at->slot_count);
    for (size_t slot = 0; slot < at->slot_count; slot++)
        if (rng_below(&at->generator, odds) != 0)
            let_go(at, slot);
}

static void prepare(assay_job *job) {
    driver_require_memory(job, holding_block_count(job), driver_mean_size(job), true);
}

#include "cases/alloc/memory/shape.tmpl.h"

static const assay_case survivors_case = {
    .name = "alloc/memory_survivors",
    .help = "allocates many blocks, frees all but a scattered few, and rests",
    .params = (const assay_option[]){MIB_PARAM("32"),
                                     {.name = "one_in",
                                      .fallback = "100",
                                      .help = "one block in so many survives",
                                      .min = 1,
                                      .max = 1 << 30},
                                     SIZE_PARAMS("16", "1040"),
                                     {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    MEMORY_CASE,
};
ASSAY_REGISTER(survivors_case)
