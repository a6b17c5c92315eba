#include "base/numbers.h"
#include "cases/alloc/memory/crew.h"

#define RELIES_ON RELIES_ON_THREADS

static size_t size_after(size_t size) {
    return size + max_size(size / 4, 1);
}

typedef struct {
    size_t count, bytes;
} size_ladder;

static size_ladder ladder_of(assay_job *job) {
    size_t size = (size_t)assay_number(job, "min"), most = (size_t)assay_number(job, "max");
    size_ladder ladder = {1, size};
    while ((size = size_after(size)) <= most) {
        ladder.count++;
        ladder.bytes += size;
    }
    return ladder;
}

static driver *begin(assay_job *job, driver_mode mode) {
    size_t threads = (size_t)assay_number(job, "threads");
    return crew_start(holding_open(job, mode, threads * ladder_of(job).count), threads);
}

static void take_one_of_each(driver *at, size_t thread) {
    size_t count = at->slot_count / crew_size(at), first = thread * count;
    let_go_range(at, first, first + count);
    for (size_t slot = first, size = at->size_min; slot < first + count;
         slot++, size = size_after(size))
        hold(at, slot, size);
}

static void play(driver *at) {
    for (size_t thread = 0; thread < crew_size(at); thread++)
        crew_run(at, thread, take_one_of_each);
}

static void prepare(assay_job *job) {
    size_ladder ladder = ladder_of(job);
    driver_require_memory(job, (size_t)assay_number(job, "threads") * ladder.count,
                          ladder.bytes / ladder.count, true);
}

#include "cases/alloc/memory/shape.tmpl.h"

static const assay_case idle_threads_case = {
    .name = "alloc/memory_idle_threads",
    .help = "each thread holds one block of each size, a quarter larger than the last, and sleeps",
    .params = (const assay_option[]){CREW_PARAM("64", "that take turns"),
                                     SIZE_PARAMS("16", "40000"),
                                     {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ALL_CORES,
    MEMORY_CASE,
};
ASSAY_REGISTER(idle_threads_case)
