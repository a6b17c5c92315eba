#include "cases/alloc/memory/holding.h"

static driver *begin(assay_job *job, driver_mode mode) {
    return holding_open(job, mode, (size_t)assay_number(job, "blocks"));
}

// Replacing them leaves holes that the next may not fit. The last to be made stays.
static void play(driver *at) {
    let_go_range(at, 0, at->slot_count);
    hold_range(at, 0, at->slot_count);
    for (size_t slot = 0; slot < at->slot_count; slot++) {
        let_go(at, slot);
        hold_range(at, slot, slot + 1);
    }
    let_go_range(at, 0, at->slot_count - 1);
}

static void prepare(assay_job *job) {
    driver_require_memory(job, (size_t)assay_number(job, "blocks"),
                          (size_t)assay_number(job, "max"), true);
}

#include "cases/alloc/memory/shape.tmpl.h"

static const assay_case huge_case = {
    .name = "alloc/memory_huge",
    .help = "allocates blocks of tens of MiB, replaces each, frees all but one, and rests",
    .params = (const assay_option[]){{.name = "blocks",
                                      .fallback = "3",
                                      .help = "that are live at once",
                                      .min = 1,
                                      .max = 4096},
                                     SIZE_PARAMS("10485760", "41943040"),
                                     {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    MEMORY_CASE,
};
ASSAY_REGISTER(huge_case)
