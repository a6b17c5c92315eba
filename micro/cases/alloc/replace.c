#include "cases/alloc/copies.h"

#define COPIES copies_wanted

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    return driver_open_full(job, mode, (size_t)assay_number(job, "slots"));
}

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    return replace_at_random(state, mode, iterations);
}

static void prepare(assay_job *job) {
    driver_require_memory(job, copies_wanted(job) * (size_t)assay_number(job, "slots"),
                          driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case replace_case = {
    .name = "alloc/replace",
    .help = "frees a random slot's block and fills it again",
    .params =
        (const assay_option[]){SLOTS_PARAM("256"), SIZE_PARAMS("16", "1040"), COPIES_PARAM, {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    ALLOC_CASE,
};
ASSAY_REGISTER(replace_case)
