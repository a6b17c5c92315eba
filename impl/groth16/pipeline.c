#include "groth16/pipeline.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/threads.h"

typedef struct {
    size_t first, count; // among the circuits of a run
    uint64_t started;
    synthesis_report reports[PIPELINE_BATCH_MAX];
    // In their place. The rooms are kept, so their pages fault only once.
    packed_witness packed[PIPELINE_BATCH_MAX];
    memory_block rooms[PIPELINE_BATCH_MAX];
} batch;

// One circuit of the batch that is being proved.
typedef struct {
    pipeline *work;
    size_t place;
    proof_sums sums;
    readings phases;
    double busy_ns, g2_ns;
} pending_proof;

struct pipeline {
    const proving_key *key;
    const stage_tables *stages;
    pipeline_options options;
    builder_options building;
    void *compiled;
    prover_pool *main;
    prover *g2[PIPELINE_BATCH_MAX];

    // Of the run in hand.
    proof *proofs;
    const circuit *circuits;
    const blinding *hiding;
    batch batches[2], *proving, *next;
    pending_proof pending[PIPELINE_BATCH_MAX];
    readings proving_phases, synthesis_phases;
    double busy_ns, latency_ns;
};

status pipeline_open(pipeline **opened, const proving_key *key, const stage_tables *stages,
                     const circuit *shape, size_t rows, const pipeline_options *options,
                     reason *why) {
    CHECK(options->batch >= 1 && options->batch <= PIPELINE_BATCH_MAX);
    CHECK(!options->pin || stages->pin);
    pipeline *work;
    if (memory_allocate((void **)&work, sizeof *work, "a pipeline", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    work->key = key;
    work->stages = stages;
    work->options = *options;
    work->building = (builder_options){&system_allocator, options->presize ? key->variables : 0,
                                       options->presize ? rows : 0,
                                       .threads = (uint16_t)(threads_available() / options->batch)};
    prover_options main = options->proving,
                   g2 = {.one_window = main.one_window, .circuit = main.circuit};
    main.skipped = (unsigned)options->parallel_g2 << QUERY_B2;
    g2.skipped = ~main.skipped;
    g2.threads = max_size(threads_available() / options->batch, 1);
    status outcome = prover_pool_open(&work->main, key, stages, &main, &options->cards, why);
    for (size_t i = 0; i < options->batch && options->parallel_g2 && outcome == STATUS_OK; i++)
        outcome = prover_open(&work->g2[i], key, &key->verifier.curve->stages, &g2, why);
    if (outcome == STATUS_OK && !main.circuit && options->container->compile)
        outcome = options->container->compile(&work->compiled, shape, &system_allocator, why);
    if (outcome == STATUS_OK)
        *opened = work;
    else
        pipeline_close(work);
    return outcome;
}

void pipeline_close(pipeline *work) {
    if (work->compiled)
        work->options.container->discard(work->compiled, &system_allocator);
    for (size_t i = 0; i < work->options.batch; i++) {
        prover_close(work->g2[i]);
        memory_close(work->batches[0].rooms[i]);
        memory_close(work->batches[1].rooms[i]);
    }
    prover_pool_close(work->main);
    free(work);
}

static status pack_one(const pipeline *work, size_t i, reason *why) {
    const netlist *shape = work->options.proving.circuit;
    memory_block *room = &work->next->rooms[i];
    if (!room->start) {
        room->used = packed_witness_bytes(shape);
        if (memory_open(room, "a witness", why) != STATUS_OK)
            return STATUS_NO_MEMORY;
    }
    work->next->packed[i] =
        packed_witness_compute(room->start, shape, work->circuits[work->next->first + i].witness,
                               max_size(work->building.threads, 1));
    return STATUS_OK;
}

static status synthesize_one(void *opaque, size_t i, reason *why) {
    const pipeline *work = opaque;
    if (work->options.proving.circuit)
        return pack_one(work, i, why);
    return work->options.container->synthesize(work->compiled, &work->next->reports[i],
                                               &work->circuits[work->next->first + i],
                                               &work->building, why);
}

static status synthesize_batch(pipeline *work, reason *why) {
    uint64_t mark = work->next->started = clock_wall_ns();
    status outcome = threads_try(threads_available(), synthesize_one, work, work->next->count, why);
    readings_lap(&work->synthesis_phases, "synthesis", &mark);
    return outcome;
}

static void free_batch(batch *done) {
    for (size_t i = 0; i < done->count; i++)
        synthesis_free(&done->reports[i].made, &system_allocator);
    done->count = 0;
}

static status sum_with(pending_proof *own, prover *summer, readings *phases, reason *why) {
    const batch *ready = own->work->proving;
    return own->work->options.proving.circuit
               ? prover_sum_packed(summer, &own->sums, &ready->packed[own->place], phases, why)
               : prover_sum_synthesis(summer, &own->sums, &ready->reports[own->place].made, phases,
                                      why);
}

static status pin_and_sum(void *opaque, prover *summer, reason *why) {
    pending_proof *own = opaque;
    const pipeline *work = own->work;
    const synthesis *made = &work->proving->reports[own->place].made;
    const memory_block *room = &work->proving->rooms[own->place];
    const bool packed = work->options.proving.circuit;
    const void *const sent[SIDES] = {packed ? (void *)room->start : made->sides[SIDE_A],
                                     made->sides[SIDE_B], made->sides[SIDE_C]};
    const size_t arrays = packed ? 1 : SIDES,
                 bytes = packed ? room->bytes : made->rows * sizeof(scalar);
    uint64_t mark = clock_wall_ns();
    status outcome = STATUS_OK;
    size_t pinned = 0;
    while (work->options.pin && bytes > 0 && pinned < arrays && outcome == STATUS_OK) {
        outcome = work->stages->pin(sent[pinned], bytes, why);
        pinned += outcome == STATUS_OK;
        readings_lap(&own->phases, "pin", &mark);
    }
    if (outcome == STATUS_OK)
        outcome = sum_with(own, summer, &own->phases, why);
    own->busy_ns = (double)(clock_wall_ns() - mark);
    for (mark = clock_wall_ns(); pinned-- > 0; readings_lap(&own->phases, "unpin", &mark)) {
        reason later;
        status released = work->stages->unpin(sent[pinned], outcome == STATUS_OK ? why : &later);
        outcome = outcome == STATUS_OK ? released : outcome;
    }
    return outcome;
}

static status sum_main(void *opaque, size_t place, reason *why) {
    pipeline *work = opaque;
    return prover_pool_run(work->main, pin_and_sum, &work->pending[place], why);
}

// Task 0 has the main provers, and each other task one sum in G2.
static status sum_task(void *opaque, size_t task, reason *why) {
    pipeline *work = opaque;
    if (task == 0)
        return threads_try(card_list_size(&work->options.cards), sum_main, work,
                           work->proving->count, why);
    readings steps = {0};
    status outcome = sum_with(&work->pending[task - 1], work->g2[task - 1], &steps, why);
    work->pending[task - 1].g2_ns = readings_total(&steps);
    return outcome;
}

static status prove_batch(pipeline *work, reason *why) {
    batch *ready = work->proving;
    for (size_t i = 0; i < ready->count; i++)
        work->pending[i] = (pending_proof){work, i};
    size_t g2_tasks = work->options.parallel_g2 ? ready->count : 0;
    status outcome = threads_try(1 + g2_tasks, sum_task, work, 1 + g2_tasks, why);
    uint64_t mark = clock_wall_ns();
    for (size_t i = 0; i < ready->count && outcome == STATUS_OK; i++) {
        const pending_proof *own = &work->pending[i];
        readings_merge(&work->proving_phases, &own->phases);
        if (g2_tasks > 0)
            readings_add(&work->proving_phases, "g2_on_cpu", own->g2_ns);
        work->busy_ns += own->busy_ns / (double)card_list_size(&work->options.cards);
        work->proofs[ready->first + i] =
            proof_assemble(work->key, &own->sums, &work->hiding[ready->first + i]);
        readings_lap(&work->proving_phases, "assemble", &mark);
        work->latency_ns += (double)(mark - ready->started);
    }
    free_batch(ready);
    readings_lap(&work->proving_phases, "free", &mark);
    return outcome;
}

// On one thread these run in order, so the next batch starts only when this one is gone.
static status step_task(void *opaque, size_t task, reason *why) {
    pipeline *work = opaque;
    if (task == 0)
        return work->proving->count > 0 ? prove_batch(work, why) : STATUS_OK;
    return work->next->count > 0 ? synthesize_batch(work, why) : STATUS_OK;
}

status pipeline_run(pipeline *work, proof *proofs, const circuit *circuits, const blinding *hiding,
                    size_t count, pipeline_times *times, readings *phases, reason *why) {
    uint64_t start = clock_wall_ns();
    work->proofs = proofs;
    work->circuits = circuits;
    work->hiding = hiding;
    work->proving_phases.count = work->synthesis_phases.count = 0;
    work->busy_ns = work->latency_ns = 0;
    status outcome = STATUS_OK;
    for (size_t step = 0; step <= divide_up(count, work->options.batch) && outcome == STATUS_OK;
         step++) {
        work->next = &work->batches[step % 2];
        work->proving = &work->batches[1 - step % 2];
        work->next->first = min_size(step * work->options.batch, count);
        work->next->count = min_size(work->options.batch, count - work->next->first);
        outcome = threads_try(work->options.overlap ? 2 : 1, step_task, work, 2, why);
    }
    free_batch(work->next);
    readings_merge(phases, &work->synthesis_phases);
    readings_merge(phases, &work->proving_phases);
    double wall = (double)(clock_wall_ns() - start);
    *times =
        (pipeline_times){wall, work->latency_ns / (double)max_size(count, 1), wall - work->busy_ns};
    return outcome;
}

static status describe(void *facts, prover *first, reason *why) {
    (void)why;
    prover_describe(first, facts);
    return STATUS_OK;
}

void pipeline_describe(pipeline *work, readings *facts) {
    prover_pool_run(work->main, describe, facts, &(reason){""});
}
