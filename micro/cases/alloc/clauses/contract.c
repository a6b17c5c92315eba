#include "cases/alloc/clauses/contract.h"

#include "cases/alloc/allocators.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/clauses/fork_order.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "cases/memory_limits.h"

static void show_progress(void *job) {
    assay_progress(job);
}

static status contract_any_fork(contract_run *run) {
    status outcome = contract_fork(run);
    return outcome == STATUS_OK ? contract_fork_order(run) : outcome;
}

static void check_contract(assay_job *job, contract_clause *clause) {
    // Races need every core, whatever the case is pinned to.
    places_unpin();
    contract_run run = {.table = running_allocator(),
                        .seed = assay_seed(job),
                        .activity = assay_activity(job),
                        .progress = show_progress,
                        .context = job};
    status outcome = clause(&run);
    if (outcome == STATUS_NO_MEMORY || (outcome != STATUS_OK && run.refused))
        skip_if_memory_is_limited(job, run.refused, run.why.text);
    require(job, outcome, &run.why);
    if (run.warning.text[0])
        assay_warn(job, run.warning.text);
}

#define DEFINE_CLAUSE(title, clause, needed)                                                       \
    void check_contract_##clause(assay_job *job) {                                                 \
        check_contract(job, contract_##clause);                                                    \
    }
FOR_EACH_CLAUSE(DEFINE_CLAUSE)

#define DEFINE_MODEL_CLAUSE(title, clause, needed)                                                 \
    void check_contract_##clause(assay_job *job) {                                                 \
        trial_run(job, model_##clause);                                                            \
    }
FOR_EACH_MODEL_CLAUSE(DEFINE_MODEL_CLAUSE)
