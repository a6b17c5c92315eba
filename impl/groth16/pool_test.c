// Several cards, on the emulator.
#include "groth16/pool.h"

#include <pthread.h>

#include "base/threads.h"
#include "circuit/containers.h"
#include "cuda/emulator_testing.h"
#include "groth16/pipeline.h"
#include "ref/workload_testing.h"

static const card_list three = {3, {2, 0, 3}};
static const stage_tables *inner;
static _Thread_local unsigned card_in_use;
static struct {
    void *plan;
    _Atomic size_t proofs;
} cards[4];
static _Atomic size_t started, strays;
static pthread_barrier_t all_busy;

static status note_card(unsigned card, reason *why) {
    card_in_use = card;
    return inner->device->use(card, why);
}

static status note_plan(void **plan, unsigned log_n, const quotient_options *options, reason *why) {
    status outcome = inner->quotient->open(plan, log_n, options, why);
    cards[card_in_use].plan = *plan;
    return outcome;
}

// The first three proofs end only if they are all on their cards at once.
static status note_proof(void *plan, const scalar **h, readings *phases, reason *why) {
    strays += cards[card_in_use].plan != plan;
    cards[card_in_use].proofs++;
    if (started++ < three.count)
        pthread_barrier_wait(&all_busy);
    return inner->quotient->run(plan, h, phases, why);
}

static const stage_tables *watched(void) {
    static stage_tables stages;
    static device_table device;
    static quotient_table quotient;
    inner = emulated(CURVE_BN254);
    stages = *inner;
    device = *inner->device;
    quotient = *inner->quotient;
    device.use = note_card;
    quotient.open = note_plan;
    quotient.run = note_proof;
    stages.device = &device;
    stages.quotient = &quotient;
    pthread_barrier_init(&all_busy, NULL, (unsigned)three.count);
    return &stages;
}

static void assert_shared_out(void) {
    cr_assert(strays == 0 && cards[1].proofs == 0 && started == WORKLOAD_PROOFS);
    for (size_t i = 0; i < three.count; i++)
        cr_assert(cards[three.numbers[i]].proofs > 0);
}

Test(prover_pool, cards_share_a_batch, .timeout = 60) {
    static workload all;
    workload_open(&all);
    pipeline *work;
    proof made[WORKLOAD_PROOFS];
    reason why;
    ASSERT_OK(pipeline_open(&work, &all.key, watched(), all.circuits, WORKLOAD_ROWS,
                            &(pipeline_options){&arena_table, 4, .overlap = true, .cards = three},
                            &why));
    ASSERT_OK(pipeline_run(work, made, all.circuits, all.hiding, WORKLOAD_PROOFS,
                           &(pipeline_times){0}, &(readings){0}, &why));
    cr_assert_arr_eq(made, all.expected, sizeof made);
    assert_shared_out();
    pipeline_close(work);
    workload_close(&all);
}

typedef struct {
    workload all;
    prover_pool *pool;
} callers;

typedef struct {
    const synthesis *model;
    proof_sums sums;
} sum_job;

static status sum(void *opaque, prover *work, reason *why) {
    sum_job *job = opaque;
    return prover_sum_synthesis(work, &job->sums, job->model, &(readings){0}, why);
}

static status call(void *opaque, size_t i, reason *why) {
    const callers *shared = opaque;
    sum_job job = {&shared->all.model};
    status outcome = prover_pool_run(shared->pool, sum, &job, why);
    if (outcome != STATUS_OK)
        return outcome;
    const proof made = proof_assemble(&shared->all.key, &job.sums, &shared->all.hiding[i]);
    return ref_proof_compare(&made, &shared->all.expected[i], why);
}

static status fail(void *context, prover *work, reason *why) {
    (void)context, (void)work;
    return FAIL(why, STATUS_FAULT, "it broke");
}

Test(prover_pool, more_callers_than_cards_take_turns_and_errors_name_the_card, .timeout = 60) {
    static callers shared;
    workload_open(&shared.all);
    const proving_key *key = &shared.all.key;
    const stage_tables *stages = watched();
    reason why;
    ASSERT_FAILS(prover_pool_open(&shared.pool, key, stages, &(prover_options){0},
                                  &(card_list){2, {1, 4}}, &why),
                 STATUS_UNAVAILABLE, "there is no card 4: CUDA sees 4");
    ASSERT_OK(prover_pool_open(&shared.pool, key, stages, &(prover_options){0}, &three, &why));
    ASSERT_FAILS(prover_pool_run(shared.pool, fail, NULL, &why), STATUS_FAULT,
                 "on card 2, it broke");
    ASSERT_OK(threads_try(WORKLOAD_PROOFS, call, &shared, WORKLOAD_PROOFS, &why));
    assert_shared_out();
    prover_pool_close(shared.pool);
    workload_close(&shared.all);
}
