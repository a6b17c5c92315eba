#include "cases/alloc/contract.h"

#include <sched.h>

#include "cases/alloc/allocators.h"
#include "ref/contract.h"

static void check_contract(assay_job *job, contract_clause *clause) {
    // Races need every core, whatever the case is pinned to.
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    contract_run run = {
        .table = running_allocator(), .seed = assay_seed(job), .activity = assay_activity(job)};
    require(job, clause(&run), &run.why);
    if (run.warning.text[0])
        assay_warn(job, run.warning.text);
}

#define DEFINE_CLAUSE(title, clause, needed)                                                       \
    void check_contract_##clause(assay_job *job) {                                                 \
        check_contract(job, contract_##clause);                                                    \
    }
FOR_EACH_CLAUSE(DEFINE_CLAUSE)
