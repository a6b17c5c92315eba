#include "groth16/prover.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/numbers.h"
#include "base/threads.h"
#include "field/scalar_math.h"
#include "groth16/card_plan.h"
#include "msm/cpu.h"

static const char *const sum_phases[QUERIES] = {
    [QUERY_H] = "msm_h",   [QUERY_B2] = "msm_b2", [QUERY_A] = "msm_a",
    [QUERY_B1] = "msm_b1", [QUERY_C] = "msm_c",
};

struct prover {
    const proving_key *key;
    const stage_tables *stages;
    prover_options options;
    void *witness_plan, *netlist_plan, *quotient_plan, *sum_plans[QUERIES];
    guest_ntt guest;
    bool g2_is_ours, ntt_is_ours; // though a guest was offered
    scalar *unpacked;             // for a packed witness on the CPU
    card_plan card;               // zero on the CPU
    void *shared_holder;
    char *front, *scratch; // the shared block, or NULL

    // Of the proof in hand.
    const scalar *witness; // resident
    const synthesis *made; // or NULL
    proof_sums *sums;
    readings phases[QUERIES];
};

static const msm_table *sum_table(const prover *work, query_id query) {
    const msm_table *guest = work->options.guests.sums[query];
    return guest ? guest : work->stages->msm[query_group(query)];
}

guest_kernels guest_kernels_of(const stage_tables *theirs, const stage_tables *ours) {
    guest_kernels guests = {.ntt = theirs->ntt != ours->ntt ? theirs->ntt : NULL};
    for (query_id query = 0; query < QUERIES; query++)
        if (theirs->msm[query_group(query)] != ours->msm[query_group(query)])
            guests.sums[query] = theirs->msm[query_group(query)];
    return guests;
}

enum { QUOTIENT_BYTES_A_ROW = 144 }; // 4.5 vectors

// A sum takes 40 bytes for each scalar.
size_t prover_host_bytes(size_t variables, unsigned log_n) {
    return ((size_t)(QUOTIENT_BYTES_A_ROW + 40) << log_n) + variables * 40 * (QUERIES - 1);
}

// The usual rule of thumb, about ln n + 2.
static int common_window(const key_size *size) {
    size_t points = 0;
    for (query_id query = 0; query < QUERIES; query++)
        points += size->points[query];
    return (int)max_size(bit_length(points / QUERIES) * 69 / 100 + 2, MSM_WINDOW_MIN);
}

msm_options prover_sum_options(const key_size *size, const prover_options *options,
                               query_id query) {
    // Without tables a sum can choose its window for the wide scalars that each witness has.
    return (msm_options){.window = options->one_window ? common_window(size) : MSM_AUTO,
                         .affine_rounds = MSM_AUTO,
                         .memory_mib = MSM_AUTO,
                         .threads = options->threads,
                         .split = query != QUERY_H,
                         .resident = true,
                         .encoded = size->encoded};
}

size_t prover_synthesis_bytes(const key_size *size, const prover_options *options) {
    size_t bytes = ((size_t)QUOTIENT_BYTES_A_ROW << size->log_n) + size->variables * sizeof(scalar);
    for (query_id query = 0; query < QUERIES; query++) {
        const msm_options sum = prover_sum_options(size, options, query);
        bytes += cpu_msm_bytes(&size->curve->groups[query_group(query)], size->points[query], &sum);
    }
    return bytes;
}

static status open_sum(prover *work, const key_size *size, query_id query, reason *why) {
    const key_query *given = &work->key->queries[query];
    msm_options options = prover_sum_options(size, &work->options, query);
    options.tables = query == QUERY_H && work->card.tables;
    options.wires = given->wires;
    options.room = work->card.sums[query];
    options.room.scratch = work->scratch;
    return sum_table(work, query)
        ->open(&work->sum_plans[query], given->points, given->count, &options, why);
}

static void close_guest_ntt(guest_ntt *guest) {
    for (size_t kind = 0; kind < COUNT_OF(guest->plans); kind++)
        if (guest->plans[kind])
            guest->table->close(guest->plans[kind]);
    *guest = (guest_ntt){0};
}

static status open_guest_ntt(prover *work, reason *why) {
    guest_ntt *guest = &work->guest;
    guest->table = work->options.guests.ntt;
    status outcome = STATUS_OK;
    for (ntt_kind kind = 0; kind < COUNT_OF(guest->plans) && outcome == STATUS_OK; kind++)
        outcome = guest->table->open(&guest->plans[kind], work->key->log_n, kind, why);
    if (outcome != STATUS_UNAVAILABLE)
        return outcome;
    close_guest_ntt(guest);
    work->ntt_is_ours = work->options.guests.sums[QUERY_H] != NULL;
    const reason cause = *why;
    return work->ntt_is_ours
               ? STATUS_OK
               : FAIL(why, outcome, "a proof needs forward and inverse NTTs of 2^%u, and %s",
                      work->key->log_n, cause.text);
}

// Before the plan is made, so that it sees what they leave free.
static status open_guests(prover *work, const key_size *size, reason *why) {
    prover_options *options = &work->options;
    status outcome = STATUS_OK;
    for (query_id query = 0; query < QUERIES && outcome == STATUS_OK; query++) {
        if (!options->guests.sums[query] || !prover_has(options, query))
            continue;
        options->streams = false;
        outcome = open_sum(work, size, query, why);
        if (outcome == STATUS_UNAVAILABLE && query == QUERY_B2) {
            options->guests.sums[query] = NULL;
            work->g2_is_ours = true;
            outcome = STATUS_OK;
        }
    }
    return outcome == STATUS_OK && options->guests.ntt && prover_has(options, QUERY_H) &&
                   work->key->form == QUOTIENT_VALUES
               ? open_guest_ntt(work, why)
               : outcome;
}

static status open_card(prover *work, const key_size *size, reason *why) {
    const device_table *device = work->stages->device;
    status outcome = card_plan_for(&work->card, size, &work->options, device, why);
    if (outcome != STATUS_OK || work->card.shared_bytes == 0)
        return outcome;
    outcome = device->open(&work->shared_holder, &work->front, work->card.shared_bytes, why);
    if (outcome == STATUS_OK)
        work->scratch = work->front + work->card.front_bytes;
    return outcome;
}

static status open_witness(prover *work, reason *why) {
    const netlist *shape = work->options.circuit;
    const size_t variables = work->key->variables;
    if (!shape)
        return work->stages->witness->open(&work->witness_plan, variables, work->front, why);
    CHECK(netlist_size_of(shape)->variables == variables && work->key->rows.size.rows == 0);
    if (!work->stages->device) {
        CHECK(!prover_has(&work->options, QUERY_H));
        return memory_allocate((void **)&work->unpacked, variables * sizeof(scalar), "the witness",
                               why);
    }
    card_netlist steps;
    status outcome = card_netlist_open(&steps, shape, why);
    if (outcome == STATUS_OK)
        outcome = work->stages->device->netlist->open(&work->netlist_plan, &steps, work->front,
                                                      work->scratch, why);
    card_netlist_close(&steps);
    return outcome;
}

status prover_open(prover **opened, const proving_key *key, const stage_tables *stages,
                   const prover_options *options, reason *why) {
    prover *work;
    if (memory_allocate((void **)&work, sizeof *work, "a prover", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *work = (prover){.key = key, .stages = stages, .options = *options};
    const key_size size = key_size_of(key);
    status outcome = open_guests(work, &size, why);
    if (outcome == STATUS_OK && stages->device)
        outcome = open_card(work, &size, why);
    if (outcome == STATUS_OK)
        outcome = open_witness(work, why);
    const quotient_options quotient = {size.rows.rows > 0 ? &key->rows : NULL,
                                       work->card.streams_rows,
                                       work->front,
                                       work->scratch,
                                       key->form,
                                       work->netlist_plan,
                                       work->guest};
    if (outcome == STATUS_OK && prover_has(options, QUERY_H))
        outcome = stages->quotient->open(&work->quotient_plan, key->log_n, &quotient, why);
    for (query_id query = QUERIES; outcome == STATUS_OK && query-- > 0;)
        if (prover_has(options, query) && !work->options.guests.sums[query])
            outcome = open_sum(work, &size, query, why);
    if (outcome == STATUS_OK)
        *opened = work;
    else
        prover_close(work);
    return outcome;
}

void prover_close(prover *work) {
    if (!work)
        return;
    for (query_id query = 0; query < QUERIES; query++)
        if (work->sum_plans[query])
            sum_table(work, query)->close(work->sum_plans[query]);
    if (work->quotient_plan)
        work->stages->quotient->close(work->quotient_plan);
    close_guest_ntt(&work->guest);
    if (work->witness_plan)
        work->stages->witness->close(work->witness_plan);
    if (work->netlist_plan)
        work->stages->device->netlist->close(work->netlist_plan);
    free(work->unpacked);
    if (work->shared_holder)
        work->stages->device->close(work->shared_holder);
    free(work);
}

static status find_quotient(prover *work, const scalar **h, reason *why) {
    const quotient_table *table = work->stages->quotient;
    const synthesis *made = work->made;
    readings *phases = &work->phases[QUERY_H], steps = {0};
    status outcome;
    if (made) {
        row_values values = row_values_of(made);
        outcome = table->load(work->quotient_plan, &values, phases, why);
    } else {
        outcome = table->evaluate(work->quotient_plan, work->witness, phases, why);
    }
    if (outcome == STATUS_OK)
        outcome = table->run(work->quotient_plan, h, &steps, why);
    for (size_t i = 0; i < steps.count; i++) {
        const char *name = steps.items[i].name;
        const bool is_guests = strcmp(name, "ntt") == 0 || strcmp(name, "copies") == 0;
        readings_add(phases, is_guests ? name : "quotient", steps.items[i].value);
    }
    return outcome;
}

// H takes longest, so it starts first, unless its quotient would overwrite the witness.
static status sum_query(void *opaque, size_t turn, reason *why) {
    prover *work = opaque;
    size_t query = work->front ? QUERIES - 1 - turn : turn;
    const msm_table *table = sum_table(work, (query_id)query);
    void *plan = work->sum_plans[query];
    const scalar *scalars = work->witness + work->key->queries[query].first_wire;
    readings steps = {0};
    work->phases[query].count = 0;
    if (!plan)
        return STATUS_OK;
    status outcome = query == QUERY_H ? find_quotient(work, &scalars, why) : STATUS_OK;
    uint64_t mark = clock_wall_ns();
    if (outcome == STATUS_OK)
        outcome = table->load(plan, scalars, why);
    if (work->options.guests.sums[query])
        readings_lap(&work->phases[query], "copies", &mark);
    if (outcome == STATUS_OK)
        outcome = table->run(plan, &work->sums->of[query], &steps, why);
    // A user's MSM reports no phases.
    if (steps.count == 0)
        readings_lap(&steps, "all", &mark);
    readings_add(&work->phases[query], sum_phases[query], readings_total(&steps));
    return outcome;
}

// Once the witness is resident.
static status sum_all(prover *work, proof_sums *sums, const synthesis *made, readings *phases,
                      reason *why) {
    work->sums = sums;
    work->made = made;
    bool side_by_side = work->options.streams && !work->front;
    status outcome = threads_try(side_by_side ? QUERIES : 1, sum_query, work, QUERIES, why);
    for (query_id query = 0; query < QUERIES; query++)
        readings_merge(phases, &work->phases[query]);
    return outcome;
}

static status load_and_sum(prover *work, proof_sums *sums, const scalar *witness,
                           const synthesis *made, readings *phases, reason *why) {
    uint64_t mark = clock_wall_ns();
    status outcome =
        work->stages->witness->load(work->witness_plan, &work->witness, witness, made != NULL, why);
    readings_lap(phases, "witness", &mark);
    return outcome == STATUS_OK ? sum_all(work, sums, made, phases, why) : outcome;
}

status prover_sum_witness(prover *work, proof_sums *sums, const scalar *witness, readings *phases,
                          reason *why) {
    return load_and_sum(work, sums, witness, NULL, phases, why);
}

status prover_sum_synthesis(prover *work, proof_sums *sums, const synthesis *made, readings *phases,
                            reason *why) {
    CHECK(made->variables == work->key->variables && "the circuit is not the key's");
    return load_and_sum(work, sums, made->assignment, made, phases, why);
}

status prover_sum_packed(prover *work, proof_sums *sums, const packed_witness *witness,
                         readings *phases, reason *why) {
    uint64_t mark = clock_wall_ns();
    status outcome = STATUS_OK;
    if (work->unpacked) {
        packed_witness_expand(work->unpacked, work->options.circuit, witness,
                              work->options.threads ? work->options.threads : threads_available());
        work->witness = work->unpacked;
    } else {
        outcome = work->stages->device->netlist->load(work->netlist_plan, &work->witness,
                                                      witness->scalars, why);
    }
    readings_lap(phases, "witness", &mark);
    return outcome == STATUS_OK ? sum_all(work, sums, NULL, phases, why) : outcome;
}

void prover_describe(const prover *work, readings *facts) {
    sum_table(work, QUERY_H)->describe(work->sum_plans[QUERY_H], facts);
    if (work->g2_is_ours)
        readings_add(facts, "g2_is_ours", 1);
    if (work->ntt_is_ours)
        readings_add(facts, "ntt_is_ours", 1);
    if (!work->stages->device)
        return;
    readings_add(facts, "card_mib", (double)divide_up(work->card.bytes, 1 << 20));
    if (work->card.streamed_bytes > 0)
        readings_add(facts, "streamed_mib", (double)divide_up(work->card.streamed_bytes, 1 << 20));
}

// The textbook adds s B to C and takes s t delta away. B's own t delta cancels that.
proof proof_assemble(const proving_key *key, const proof_sums *sums, const blinding *hiding) {
    const verifying_key *verifier = &key->verifier;
    const group_math *g1 = &verifier->curve->groups[GROUP_G1], *g2 = g1 + GROUP_G2;
    const scalar one = {{1}};
    const any_point *of = sums->of;
    proof made = {0};
    g1->combine(&made.a, (const void *const[]){&verifier->alpha1, &of[QUERY_A], &key->delta1},
                (const scalar[]){one, one, hiding->s}, 3);
    g2->combine(&made.b, (const void *const[]){&verifier->beta2, &of[QUERY_B2], &verifier->delta2},
                (const scalar[]){one, one, hiding->t}, 3);
    g1->combine(
        &made.c,
        (const void *const[]){&of[QUERY_C], &of[QUERY_H], &made.a, &key->beta1, &of[QUERY_B1]},
        (const scalar[]){one, one, hiding->t, hiding->s, hiding->s}, 5);
    return made;
}

status blinding_draw(blinding *hiding, const scalar_field *field, reason *why) {
    do {
        if (getentropy(hiding, sizeof *hiding) != 0)
            return FAIL(why, STATUS_UNAVAILABLE, "the system gives no random bytes: %s",
                        strerror(errno));
    } while (!scalar_from_random(field, &hiding->s) || !scalar_from_random(field, &hiding->t));
    return STATUS_OK;
}

blinding blinding_of(const scalar_field *field, uint64_t seed) {
    rng generator = rng_stream(seed, 1);
    blinding hiding = {.s = scalar_draw(field, &generator)};
    hiding.t = scalar_draw(field, &generator);
    return hiding;
}
