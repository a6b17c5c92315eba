#include "cases/alloc/memory/holding.h"

static driver *begin(assay_job *job, driver_mode mode) {
    return holding_open(job, mode, holding_block_count(job));
}

static void play(driver *at) {
    hold_range(at, 0, at->slot_count);
    let_go_range(at, 0, at->slot_count);
}

static void prepare(assay_job *job) {
    driver_require_memory(job, holding_block_count(job), driver_mean_size(job), true);
}

#include "cases/alloc/memory/shape.tmpl.h"

static const assay_case burst_case = {
    .name = "alloc/memory_burst",
    .help = "allocates many blocks, frees them all, and rests",
    .params = (const assay_option[]){MIB_PARAM("32"), SIZE_PARAMS("16", "1040"), {0}},
    .flags = ASSAY_PRELOADS,
    MEMORY_CASE,
};
ASSAY_REGISTER(burst_case)
