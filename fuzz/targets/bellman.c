// bellman's keys and proofs. A reader must refuse bytes with a reason, or give points that write
// back as the same bytes. A key that loads must prove without harm, however it was damaged, and its
// proof must verify unless it was.
//
// Input format 1: a byte for the mode. For the first three modes the file follows. For the fourth,
// a byte for the instructions, the length to cut a valid key to, and then places and the bytes to
// put there. corpus/bellman depends on it.
#include <stdlib.h>

#include "base/isa.h"
#include "ec/encoding.h"
#include "engine/target.h"
#include "groth16/bellman/proof.h"
#include "groth16/bellman/setup.h"
#include "groth16/verifier.h"
#include "ref/groth16.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"

enum { INPUTS = 2 };

static const cpu_curve *const curve = &bls12_381_cpu;
static synthesis model;
static scalar inputs[INPUTS];
static cursor valid_key;

// Before main, so that the first input takes no path of its own.
__attribute__((constructor)) static void prepare(void) {
    const ref_field *field = &ref_curve_of(curve->id)->scalars;
    const trapdoor secret = bellman_trapdoor(&curve->scalars, 1, 3);
    rng generator = rng_stream(1, 0);
    circuit system = ref_random_circuit(field, &curve->scalars,
                                        &(circuit_size){5, 8, INPUTS, 50, 0}, &generator);
    reason why;
    pretend_cores(1);
    model = ref_lc_synthesize(&system);
    ref_plain_copy(field, inputs, model.assignment, INPUTS);
    require_to_start(ref_bellman_file(&valid_key, curve, &system, &secret, NULL, &why), &why);
    ref_random_circuit_free(&system);
}

static void check_within(cursor file, const uint8_t *start, size_t bytes) {
    CHECK(start >= file.at && start + bytes <= file.at + file.left);
}

static status read_vk(choices input, reason *why) {
    const cursor file = {input.bytes, input.left};
    const group_math *g1 = &curve->groups[GROUP_G1];
    bellman_file opened;
    proving_key key = {0};
    status outcome = bellman_open_vk(&opened, "it", file, curve, why);
    if (outcome == STATUS_OK)
        outcome = bellman_load(&key, &opened, NULL, why);
    if (outcome == STATUS_OK) {
        uint8_t head[BELLMAN_HEAD_BYTES_MAX];
        CHECK(key.verifier.inputs >= 1 && bellman_vk_bytes(&opened.size) <= file.left);
        CHECK(memcmp(head, file.at, bellman_write_head(head, &key)) == 0);
        outcome = verifying_key_check(&key.verifier, "it", why);
        points_encode(g1, (void *)key.verifier.bases, key.verifier.inputs);
        CHECK(memcmp(key.verifier.bases, opened.bases, key.verifier.inputs * g1->point_bytes) == 0);
    }
    memory_close(key.memory);
    return outcome;
}

static status read_params(choices input, reason *why) {
    const cursor file = {input.bytes, input.left};
    bellman_file opened;
    if (bellman_open_params(&opened, "it", file, curve, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    CHECK(bellman_params_bytes(&opened.size) <= file.left);
    for (query_id query = 0; query < QUERIES; query++)
        check_within(file, opened.lists[query],
                     opened.size.points[query] * curve->groups[query_group(query)].point_bytes);
    return STATUS_OK;
}

static status read_proof(choices input, reason *why) {
    uint8_t bytes[BELLMAN_PROOF_BYTES], again[BELLMAN_PROOF_BYTES];
    proof read;
    memset(&read, 0xa5, sizeof read);
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)choose(&input, 256);
    if (bellman_read_proof(&read, bytes, curve, why) != STATUS_OK)
        return STATUS_INVALID;
    // Proofs compare as bytes.
    for (size_t i = 2 * base_limbs(curve); i < COUNT_OF(read.a.limbs); i++)
        CHECK(read.a.limbs[i] == 0 && read.c.limbs[i] == 0);
    bellman_write_proof(again, &read, curve);
    CHECK(memcmp(bytes, again, sizeof bytes) == 0);
    return STATUS_OK;
}

static status prove(const proving_key *key, reason *why) {
    const blinding hiding = blinding_of(&curve->scalars, 1);
    uint8_t bytes[BELLMAN_PROOF_BYTES];
    prover *work;
    proof_sums sums;
    expect(prover_open(&work, key, &curve->stages, &(prover_options){0}, why), why);
    expect(prover_sum_synthesis(work, &sums, &model, &(readings){0}, why), why);
    prover_close(work);
    proof made = proof_assemble(key, &sums, &hiding);
    bellman_write_proof(bytes, &made, curve);
    status outcome = bellman_read_proof(&made, bytes, curve, why);
    if (outcome == STATUS_OK)
        outcome = proof_verify(&key->verifier, &made, inputs + 1, INPUTS - 1, why);
    if (outcome != STATUS_OK && proving_key_check(key, "it", why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return outcome;
}

static status use_edited_key(choices input, reason *why) {
    const uint64_t isa = choose(&input, 256);
    isa_in_use = isa < isa_best() ? (cpu_isa)isa : isa_best();
    const size_t size = valid_key.left - choose(&input, valid_key.left);
    uint8_t *bytes = malloc(size);
    CHECK(bytes);
    memcpy(bytes, valid_key.at, size);
    while (input.left > 0) {
        const size_t place = choose(&input, size);
        bytes[place] = (uint8_t)choose(&input, 256);
        trace("byte %zu of %zu becomes %d", place, size, bytes[place]);
    }
    const bellman_circuit shape = bellman_circuit_of(curve, &model);
    bellman_file opened;
    proving_key key = {0};
    status outcome = bellman_open_params(&opened, "it", (cursor){bytes, size}, curve, why);
    if (outcome == STATUS_OK)
        outcome = bellman_load(&key, &opened, &shape, why);
    if (outcome == STATUS_OK)
        outcome = prove(&key, why);
    if (size == valid_key.left && memcmp(bytes, valid_key.at, size) == 0)
        expect(outcome, why);
    memory_close(key.memory);
    free(bytes);
    return outcome;
}

static void run(choices input) {
    static const struct {
        const char *name;
        status (*use)(choices input, reason *why);
    } modes[] = {{"a .vk", read_vk},
                 {"a .params", read_params},
                 {"a proof", read_proof},
                 {"edits to a key", use_edited_key}};
    const size_t mode = choose(&input, COUNT_OF(modes));
    trace("%zu bytes as %s", input.left, modes[mode].name);
    reason why = {""};
    isa_in_use = isa_best();
    if (modes[mode].use(input, &why) != STATUS_OK) {
        trace("refused: %s", why.text);
        CHECK(why.text[0]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
