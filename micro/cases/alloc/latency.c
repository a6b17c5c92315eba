#include "base/clock.h"
#include "base/numbers.h"
#include "cases/alloc/driver.h"

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    return driver_open_full(job, mode, (size_t)assay_number(job, "slots"));
}

static ALWAYS_INLINE uint64_t work(driver *state, driver_mode mode, uint64_t iterations) {
    return replace_at_random(state, mode, iterations);
}

// Each figure includes one reading of the clock, and whatever interrupted the worker.
static void report_tail(assay_job *job, driver *at) {
    enum { CALLS = 1 << 20, BINS = 1 << 17 };
    static const struct {
        const char *name;
        size_t above;
    } quantiles[] = {{"p50_ns", CALLS / 2},
                     {"p99_ns", CALLS / 100},
                     {"p99.9_ns", CALLS / 1000},
                     {"p99.99_ns", CALLS / 10000}};
    uint32_t *histogram =
        memset(assay_memory(job, BINS * sizeof *histogram), 0, BINS * sizeof *histogram);
    for (size_t i = 0; i < CALLS / 2; i++) {
        uint64_t bits = rng_next(&at->generator);
        uint32_t slot = random_slot(at, bits);
        show_progress(at, i);
        uint64_t start = clock_wall_ns();
        release(at, MODE_TIMED, slot);
        uint64_t freed = clock_wall_ns();
        fill(at, MODE_TIMED, slot, random_size(at, bits));
        histogram[min_size(clock_wall_ns() - freed, BINS - 1)]++;
        histogram[min_size(freed - start, BINS - 1)]++;
    }
    for (size_t i = 0, ns = 0, above = CALLS - histogram[0]; i < COUNT_OF(quantiles); i++) {
        while (above > quantiles[i].above)
            above -= histogram[++ns];
        assay_fact(job, quantiles[i].name, (double)ns);
    }
}

#define REPORT_MORE report_tail

static void prepare(assay_job *job) {
    driver_require_memory(job, (size_t)assay_number(job, "slots"), driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case latency_case = {
    .name = "alloc/latency",
    .help = "replaces blocks in a large heap, and also times single calls for their tail",
    .params = (const assay_option[]){SLOTS_PARAM("65536"), SIZE_PARAMS("16", "1040"), {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 2e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(latency_case)
