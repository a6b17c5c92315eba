// Makes a case's callbacks, ALLOC_CASE, from three functions that are defined before it:
//   void prepare(job)                   works out the memory, and builds any input
//   driver *begin(job, mode)            opens a driver and brings the heap to its working state
//   uint64_t work(at, mode, iterations) gives the number of calls
// The last two are ALWAYS_INLINE, so that the timed copy has no trace of the other modes. Optional:
//   RELIES_ON     the parts of the contract that the case needs, beyond malloc and free
//   JUDGED_CALLS  how many the gate judges at least, unless they are slow
//   MORE_CLAUSES  of its own, each followed by a comma
//   REPORT_MORE   a function that gives more figures in the gate
//   CHECK_BLOCKS  a function to call in place of driver_check
//   COPIES        a function of the job: on how many threads it runs at once

#include "base/clock.h"
#include "base/numbers.h"
#include "cases/alloc/clauses/contract.h"
#include "cases/alloc/copies.h"

#ifndef RELIES_ON
#define RELIES_ON 0
#endif
#ifndef REPORT_MORE
#define REPORT_MORE(job, state) (void)0
#endif
#ifndef MORE_CLAUSES
#define MORE_CLAUSES
#endif
#ifndef JUDGED_CALLS
#define JUDGED_CALLS 250000
#endif
#ifndef CHECK_BLOCKS
#define CHECK_BLOCKS driver_check
#endif
#ifndef COPIES
#define COPIES(job) 1
#endif

static driver *begin_timed(assay_job *job) {
    return begin(job, MODE_TIMED);
}

static driver *begin_judged(assay_job *job) {
    return begin(job, MODE_JUDGED);
}

static driver *begin_empty(assay_job *job) {
    return begin(job, MODE_EMPTY);
}

static uint64_t loop(driver *at, uint64_t iterations) {
    return work(at, MODE_TIMED, iterations);
}

static uint64_t empty_loop(driver *at, uint64_t iterations) {
    return work(at, MODE_EMPTY, iterations);
}

static void *setup(assay_job *job) {
    return copies_open(job, COPIES(job), begin_timed);
}

static uint64_t loop_all(assay_job *job, void *all, uint64_t iterations) {
    (void)job;
    return copies_run(all, loop, iterations);
}

// The least of several runs, since nothing but noise makes one longer.
static double empty_loop_ns(assay_job *job) {
    enum { RUNS = 5, RUN_NS = 500000 };
    copies *all = copies_open(job, COPIES(job), begin_empty);
    double least = 0;
    for (uint64_t iterations = 1, runs = 0; runs < RUNS;) {
        uint64_t start = clock_wall_ns(), calls = copies_run(all, empty_loop, iterations);
        uint64_t spent = clock_wall_ns() - start;
        if (spent < RUN_NS * all->count && runs == 0)
            iterations *= 2;
        else if (runs++ == 0 || (double)spent / (double)calls < least)
            least = (double)spent / (double)calls;
    }
    return least;
}

static void check(assay_job *job, void *state) {
    const copies *all = state;
    for (size_t i = 0; i < all->count; i++)
        CHECK_BLOCKS(all->drivers[i]);
    if (!assay_gating(job))
        return;
    assay_fact(job, "empty_loop_ns", empty_loop_ns(job));
    REPORT_MORE(job, all->drivers[0]);
}

// The calls that will be timed, from the same seed, each of them judged. If that takes too long the
// rest are only worked out, so that the digest does not depend on the allocator's speed.
static uint64_t judge_sequence(driver *at, uint64_t wanted) {
    static const uint64_t JUDGING_NS = 4000000000;
    uint64_t start = clock_wall_ns();
    for (uint64_t calls = 0, iterations = 1; calls < wanted; iterations += iterations / 2 + 1) {
        if (!at->spare && calls > 0 && clock_wall_ns() - start > JUDGING_NS)
            driver_stop_judging(at);
        calls += work(at, MODE_JUDGED, iterations);
    }
    return driver_finish(at);
}

static void check_sequence(assay_job *job) {
    copies *all = copies_open(job, COPIES(job), begin_judged);
    assay_digest(job, copies_run(all, judge_sequence, divide_up(JUDGED_CALLS, all->count)));
    // Judged calls take turns. With one copy, the case does not rely on this clause.
    if (all->count > 1)
        check_contract_contention(job);
}

static const assay_clause clauses[] = {
    FOR_EACH_CLAUSE(CLAUSE_ENTRY){.name = "sequence", .check = check_sequence},
    MORE_CLAUSES FOR_EACH_MODEL_CLAUSE(CLAUSE_ENTRY){0}};

#define ALLOC_CASE                                                                                 \
    .unit = "call", .variants = allocator_variants, .prepare = prepare, .setup = setup,            \
    .loop = loop_all, .check = check, .clauses = clauses
