#include "inject/mock_prover.h"

#include <stdlib.h>

#include "engine/target.h"
#include "schedule/scheduler.h"

struct prover {
    unsigned skipped, card;
    bool is_busy;
};

static size_t open_count, failing_circuit;
static bool fails_in_synthesis;
static _Thread_local unsigned card_in_use;

const allocator system_allocator;

#define WORK_ON(what, address)                                                                     \
    schedule_pass(&(schedule_point){what, __builtin_return_address(0), address, true})

void mock_prover_fail(size_t circuit_name, bool in_synthesis) {
    failing_circuit = circuit_name;
    fails_in_synthesis = in_synthesis;
}

size_t mock_prover_open_count(void) {
    return open_count;
}

static status attempt(size_t circuit_name, bool in_synthesis, reason *why) {
    return circuit_name == failing_circuit && in_synthesis == fails_in_synthesis
               ? FAIL(why, STATUS_NO_MEMORY, "circuit %zu fails", circuit_name)
               : STATUS_OK;
}

static status synthesize(const void *plan, synthesis_report *report, const circuit *wanted,
                         const builder_options *options, reason *why) {
    (void)plan, (void)options;
    CHECK(report->made.variables == 0 && "a synthesis is replaced before it is freed");
    WORK_ON("synthesis", report);
    if (attempt(wanted->variables, true, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    open_count++;
    report->made = (synthesis){.variables = wanted->variables, .rows = 1};
    return STATUS_OK;
}

const lc_table mock_container = {.synthesize = synthesize};

void synthesis_free(synthesis *made, const allocator *memory) {
    (void)memory;
    WORK_ON("freeing a synthesis", made);
    open_count -= made->variables != 0;
    *made = (synthesis){0};
}

size_t packed_witness_bytes(const netlist *shape) {
    (void)shape;
    return sizeof(scalar);
}

packed_witness packed_witness_compute(void *room, const netlist *shape, const scalar *values,
                                      size_t threads) {
    (void)shape, (void)threads;
    WORK_ON("packing a witness", room);
    *(scalar *)room = *values;
    return (packed_witness){.scalars = room};
}

status prover_open(prover **opened, const proving_key *key, const stage_tables *stages,
                   const prover_options *options, reason *why) {
    (void)key, (void)stages, (void)why;
    CHECK((*opened = malloc(sizeof **opened)));
    **opened = (prover){options->skipped, card_in_use};
    open_count++;
    return STATUS_OK;
}

void prover_close(prover *work) {
    open_count -= work != NULL;
    free(work);
}

void prover_describe(const prover *work, readings *facts) {
    (void)work, (void)facts;
}

void mock_prover_use(prover *work) {
    CHECK(!work->is_busy && "two threads have one prover");
    CHECK((work->skipped & 1 << QUERY_H || work->card == card_in_use) && "it is another card's");
    work->is_busy = true;
    WORK_ON("proving", work);
    work->is_busy = false;
}

static status sum(prover *work, proof_sums *sums, const volatile uint64_t *name, reason *why) {
    const uint64_t before = *name;
    mock_prover_use(work);
    CHECK(*name == before && before != 0 && "a witness lasts until it is summed");
    for (query_id query = 0; query < QUERIES; query++)
        sums->of[query].limbs[0] += work->skipped >> query & 1 ? 0 : before;
    return attempt(before, false, why);
}

status prover_sum_synthesis(prover *work, proof_sums *sums, const synthesis *made, readings *phases,
                            reason *why) {
    (void)phases;
    return sum(work, sums, &made->variables, why);
}

status prover_sum_packed(prover *work, proof_sums *sums, const packed_witness *witness,
                         readings *phases, reason *why) {
    (void)phases;
    return sum(work, sums, witness->scalars->limbs, why);
}

proof proof_assemble(const proving_key *key, const proof_sums *sums, const blinding *hiding) {
    (void)key;
    return (proof){sums->of[QUERY_A], sums->of[QUERY_B2], {{hiding->s.limbs[0]}}};
}

static status use_card(unsigned card, reason *why) {
    (void)why;
    card_in_use = card;
    return STATUS_OK;
}

static status pin(const void *start, size_t bytes, reason *why) {
    (void)start, (void)bytes, (void)why;
    open_count++;
    return STATUS_OK;
}

static status unpin(const void *start, reason *why) {
    (void)start, (void)why;
    open_count--;
    return STATUS_OK;
}

const stage_tables mock_stages = {
    .pin = pin, .unpin = unpin, .device = &(const device_table){.use = use_card}};
