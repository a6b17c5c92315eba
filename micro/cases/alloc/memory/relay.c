#include "cases/alloc/memory/crew.h"

#define RELIES_ON RELIES_ON_THREADS

static driver *begin(assay_job *job, driver_mode mode) {
    return crew_start(holding_open(job, mode, holding_block_count(job)),
                      (size_t)assay_number(job, "threads"));
}

static void take_over(driver *at, size_t thread) {
    (void)thread;
    let_go_range(at, 0, at->slot_count);
    hold_range(at, 0, at->slot_count);
}

static void play(driver *at) {
    for (size_t thread = 0; thread < crew_size(at); thread++)
        crew_run(at, thread, take_over);
}

// An allocator may keep each thread's blocks for that thread.
static void prepare(assay_job *job) {
    driver_require_memory(job, (size_t)assay_number(job, "threads") * holding_block_count(job),
                          driver_mean_size(job), true);
}

#include "cases/alloc/memory/shape.tmpl.h"

static const assay_case relay_case = {
    .name = "alloc/memory_relay",
    .help = "each thread in turn frees the last one's blocks, allocates its own, and sleeps",
    .params =
        (const assay_option[]){
            CREW_PARAM("8", "that take turns"), MIB_PARAM("8"), SIZE_PARAMS("16", "1040"), {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
    MEMORY_CASE,
};
ASSAY_REGISTER(relay_case)
