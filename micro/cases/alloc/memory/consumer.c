#include "cases/alloc/memory/crew.h"

#define RELIES_ON RELIES_ON_THREADS

// More than one, to show whether what was freed is used again.
enum { ROUNDS = 4 };

static driver *begin(assay_job *job, driver_mode mode) {
    return crew_start(holding_open(job, mode, holding_block_count(job)),
                      (size_t)assay_number(job, "threads") + 1);
}

static void produce(driver *at, size_t thread) {
    size_t producers = crew_size(at) - 1;
    hold_range(at, at->slot_count * thread / producers, at->slot_count * (thread + 1) / producers);
}

static void consume(driver *at, size_t thread) {
    (void)thread;
    let_go_range(at, 0, at->slot_count);
}

static void play(driver *at) {
    size_t producers = crew_size(at) - 1;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t thread = 0; thread < producers; thread++)
            crew_run(at, thread, produce);
        crew_run(at, producers, consume);
    }
}

static void prepare(assay_job *job) {
    driver_require_memory(job, holding_block_count(job), driver_mean_size(job), true);
}

#include "cases/alloc/memory/shape.tmpl.h"

static const assay_case consumer_case = {
    .name = "alloc/memory_consumer",
    .help = "one thread frees all that the others allocate, four times over, and then all rest",
    .params = (const assay_option[]){CREW_PARAM("1", "that allocate, in turn; one more only frees"),
                                     MIB_PARAM("16"),
                                     SIZE_PARAMS("16", "1040"),
                                     {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
    MEMORY_CASE,
};
ASSAY_REGISTER(consumer_case)
