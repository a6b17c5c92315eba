// A card's plan beside what a prover really takes there, and the figures of every other estimate.
#include <stdlib.h>

#include "base/threads.h"
#include "circuit/netlist/hash_circuits.h"
#include "cuda/module.h"
#include "filecoin/shape.h"
#include "groth16/bellman/setup.h"
#include "groth16/card_plan.h"
#include "groth16/circom/zkey.h"
#include "groth16/keygen/key_image.h"
#include "msm/cpu_shape.h"
#include "targets/failures/statement.h"

// Each of a plan's arrays is rounded up, and a sum keeps only whole points.
enum { ROUNDING_BYTES = 2 << 10 };

// The emulator's card is malloc's heap, and all else in a prover comes from other calls.
static size_t weigh_netlist(const stage_tables *stages, const netlist *net) {
    card_netlist steps;
    void *plan;
    reason why;
    expect(card_netlist_open(&steps, net, &why), &why);
    const size_t before = malloced_bytes();
    expect(stages->device->netlist->open(&plan, &steps, &steps, &steps, &why), &why);
    const size_t taken = malloced_bytes() - before, foreseen = card_netlist_bytes(net);
    stages->device->netlist->close(plan);
    card_netlist_close(&steps);
    FIGURES("a netlist on a card", taken, foreseen);
    CHECK(taken <= foreseen && foreseen <= taken + (256 << 10));
    return foreseen - taken;
}

static card_plan weigh(const stage_tables *stages, const proving_key *key,
                       const prover_options *options, size_t overestimate) {
    const key_size size = key_size_of(key);
    card_plan plan;
    prover *opened;
    reason why;
    expect(card_plan_for(&plan, &size, options, stages->device, &why), &why);
    const size_t before = malloced_bytes();
    expect(prover_open(&opened, key, stages, options, &why), &why);
    const size_t taken = malloced_bytes() - before + overestimate;
    prover_close(opened);
    if (taken > plan.bytes + ROUNDING_BYTES || plan.bytes > taken + ROUNDING_BYTES)
        fault("a card's plan has %zu bytes, and takes %zu", plan.bytes, taken);
    FIGURES("a card's plan", plan.bytes, plan.shared_bytes, plan.streamed_bytes);
    return plan;
}

// From all that it wants, which is then exactly enough, down to the least.
static void weigh_budgets(const stage_tables *stages, const proving_key *key,
                          prover_options options) {
    const key_size size = key_size_of(key);
    const size_t least = card_plan_least_bytes(&size, &options),
                 overestimate = options.circuit ? weigh_netlist(stages, options.circuit) : 0;
    const card_plan ample = weigh(stages, key, &options, overestimate);
    CHECK(ample.streamed_bytes == 0 && !ample.shared_bytes == options.streams);
    for (size_t spare = ample.bytes - least;; spare /= 16) {
        options.card_bytes = least + (spare < 4096 ? 0 : spare);
        const card_plan plan = weigh(stages, key, &options, overestimate);
        CHECK(plan.bytes <= options.card_bytes);
        CHECK(options.card_bytes < ample.bytes || plan.bytes == ample.bytes);
        if (spare < 4096)
            return;
    }
}

// Opening a prover only copies the key, so its points and wires need not be real.
void weigh_card(subject *on, rng *generator) {
    const cpu_curve *curve = &bls12_381_cpu;
    const stage_tables *stages = &assay_cuda_module()->curves[curve->id];
    reason *why = &on->why;
    netlist *net;
    key_size size;
    constraint_system system;
    expect(poseidon_netlist(&net, filecoin_hash(HASH_OF_2), 1 + rng_below(generator, 3), why), why);
    expect(system_size_of_netlist(&size, curve, net, why), why);
    expect(system_of_netlist(&system, curve, net, why), why);
    proving_key key = {
        {curve, .inputs = size.inputs}, .variables = size.variables, .log_n = size.log_n};
    void *zeros = calloc((size_t)2 << size.log_n, POINT_BYTES_MAX);
    CHECK(zeros);
    for (query_id query = 0; query < QUERIES; query++)
        key.queries[query] =
            (key_query){zeros, query == QUERY_H ? NULL : zeros, size.points[query]};
    for (unsigned way = 0; way < 8; way++) {
        enum { SYNTHESIS, ROWS, PACKED, WITHOUT_H };
        const unsigned source = way / 2;
        key.rows = source == ROWS || source == WITHOUT_H ? system.rows : (matrices){0};
        weigh_budgets(stages, &key,
                      (prover_options){source == WITHOUT_H ? 1 << QUERY_H : 0, .streams = way % 2,
                                       .circuit = source == PACKED ? net : NULL});
    }
    free(zeros);
    matrices_close(&system.rows);
    netlist_close(net);
}

// Each is at least what it could not do without.
void estimate_hosts(subject *on, rng *generator) {
    const cpu_curve *curve = cpu_curve_of(on->curve);
    for (unsigned log_n = 1; log_n <= MSM_LOG_MAX; log_n++) {
        const size_t rows = (size_t)1 << log_n, vector = rows * sizeof(scalar);
        key_size size = {
            curve, rows - rng_below(generator, (uint32_t)rows / 2),   1 + log_n / 4,
            log_n, .rows = {rows, {3 * rows, 2 * rows, rows}, log_n}, .encoded = log_n % 2};
        for (query_id query = 0; query < QUERIES; query++)
            size.points[query] = query == QUERY_H ? rows : size.variables / query;
        const key_shape shape = {curve, size.variables, size.inputs, 5 * rows, log_n};
        const prover_options options = {.one_window = one_in(generator, 2)};
        const size_t threads = 1 + rng_below(generator, THREADS_MAX),
                     piece = cpu_shape_piece(rows + 1, threads, (int)log_n, 128);
        CHECK(piece > 0 && piece * 128 <= (size_t)log_n << 20);
        CHECK(prover_synthesis_bytes(&size, &options) > SIDES * vector);
        CHECK(bellman_setup_bytes(&size, false) > exponents_bytes(size.variables, log_n));
        CHECK(key_image_bytes(&size) > bellman_params_bytes(&size));
        FIGURES("estimates", piece, cpu_shape_piece(rows + 1, threads, MSM_AUTO, 128),
                prover_host_bytes(size.variables, log_n), prover_synthesis_bytes(&size, &options),
                (size_t)prover_sum_options(&size, &(prover_options){.one_window = true}, QUERY_A)
                    .window,
                bellman_setup_bytes(&size, false), bellman_setup_bytes(&size, true),
                bellman_loaded_bytes(&size), key_image_bytes(&size), matrices_bytes(&size.rows),
                zkey_loaded_bytes(&shape, KEY_ROWS), zkey_loaded_bytes(&shape, KEY_VERIFIER),
                rows_bytes(rows, shape.terms));
    }
}
