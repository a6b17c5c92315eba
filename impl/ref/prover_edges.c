#include <stdlib.h>

#include "groth16/bellman/setup.h"
#include "groth16/card_plan.h"
#include "groth16/keygen/key_image.h"
#include "ref/groth16.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/random_netlist.h"
#include "ref/lc/script.h"

static status check_both_ways(prover *work, const proving_key *key, const trapdoor *secret,
                              const circuit *system, uint64_t seed, reason *why) {
    const ref_field *field = &ref_curve_of(key->verifier.curve->id)->scalars;
    synthesis model = ref_lc_synthesize(system);
    status outcome = STATUS_OK;
    scalar *witness = calloc(system->variables, sizeof *witness);
    CHECK(witness);
    ref_plain_copy(field, witness, system->witness, system->variables);
    blinding hiding = blinding_of(system->field, seed);
    proof expected = ref_proof_expect(key, secret, &model, &hiding);
    for (int way = key->rows.size.rows == 0; way < 2 && outcome == STATUS_OK; way++) {
        proof_sums sums;
        memset(&sums, 0xa5, sizeof sums);
        outcome = way == 0 ? prover_sum_witness(work, &sums, witness, &(readings){0}, why)
                           : prover_sum_synthesis(work, &sums, &model, &(readings){0}, why);
        if (outcome != STATUS_OK)
            break;
        proof made = proof_assemble(key, &sums, &hiding);
        reason cause;
        if (ref_proof_compare(&made, &expected, &cause) != STATUS_OK)
            outcome = FAIL(why, STATUS_FAULT, "from the %s of %zu rows and %zu wires, %s",
                           way == 0 ? "witness" : "synthesis", system->rows.rows, system->variables,
                           cause.text);
    }
    free(witness);
    synthesis_free(&model, &system_allocator);
    return outcome;
}

status ref_prover_check_circuit(const cpu_curve *curve, const stage_tables *stages,
                                const prover_options *options, const circuit *system, uint64_t seed,
                                reason *why) {
    trapdoor secret = trapdoor_of(&curve->scalars, seed);
    proving_key key;
    prover *work = NULL;
    cursor file;
    status outcome = setup_file(&file, curve, "the circuit", system, &secret, why);
    if (outcome != STATUS_OK)
        return outcome;
    outcome = zkey_read(&key, "the key", file, cpu_curves, KEY_ROWS, why);
    free((void *)file.at);
    if (outcome != STATUS_OK)
        return outcome;
    outcome = prover_open(&work, &key, stages, options, why);
    if (outcome == STATUS_OK)
        outcome = check_both_ways(work, &key, &secret, system, seed, why);
    prover_close(work);
    zkey_free(&key);
    return outcome;
}

static size_t squeezed_bytes(const key_size *size, prover_options options, uint8_t room) {
    card_plan plan;
    reason ignored;
    options.card_bytes = 0;
    // A guest may turn out to leave its work to us.
    options.guests = (guest_kernels){0};
    CHECK(card_plan_make(&plan, size, &options, SIZE_MAX, &ignored) == STATUS_OK);
    size_t most = plan.bytes, least = card_plan_least_bytes(size, &options);
    return least + (most - min_size(least, most)) * room / 256;
}

// Closes the system's rows. Close the image, whatever this gives.
static status write_image(memory_block *image, constraint_system *system, const trapdoor *secret,
                          const device_table *device, reason *why) {
    key_exponents exponents = {0};
    status outcome = exponents_open(&exponents, system, secret, why);
    if (outcome == STATUS_OK) {
        const key_size size = key_image_size(system, &exponents);
        image->used = key_image_bytes(&size);
        outcome = memory_open(image, "the key", why);
        if (outcome == STATUS_OK)
            outcome = key_image_write(image->start, &size, system, &exponents, secret, device, why);
    }
    memory_close(exponents.memory);
    matrices_close(&system->rows);
    return outcome;
}

static status open_squeezed(prover **work, const proving_key *key, const stage_tables *stages,
                            prover_options options, uint8_t room, reason *why) {
    const key_size size = key_size_of(key);
    options.card_bytes = squeezed_bytes(&size, options, room);
    return prover_open(work, key, stages, &options, why);
}

status ref_prover_check_image(const cpu_curve *curve, const stage_tables *stages,
                              const prover_options *options, const circuit *system, uint8_t room,
                              uint64_t seed, reason *why) {
    trapdoor secret = trapdoor_of(&curve->scalars, seed);
    constraint_system rows;
    memory_block image = {0};
    status outcome = system_of_rows(&rows, curve, system, why);
    if (outcome == STATUS_OK)
        outcome = write_image(&image, &rows, &secret, stages->device, why);
    if (outcome == STATUS_OK) {
        const proving_key key = key_image_view(image.start, cpu_curves);
        prover *work = NULL;
        outcome = open_squeezed(&work, &key, stages, *options, room, why);
        if (outcome == STATUS_OK)
            outcome = check_both_ways(work, &key, &secret, system, seed, why);
        prover_close(work);
    }
    memory_close(image);
    return outcome;
}

// Twice, since the stages share their scratch space with the packed witness.
static status check_packed(prover *work, const proving_key *key, const trapdoor *secret,
                           const circuit *wanted, uint64_t seed, reason *why) {
    synthesis model = ref_lc_synthesize(wanted);
    const blinding hiding = blinding_of(wanted->field, seed);
    const proof expected = ref_proof_expect(key, secret, &model, &hiding);
    synthesis_free(&model, &system_allocator);
    void *room = malloc(packed_witness_bytes(wanted->net));
    CHECK(room);
    const packed_witness witness = packed_witness_compute(room, wanted->net, wanted->witness, 1);
    status outcome = STATUS_OK;
    for (int turn = 0; turn < 2 && outcome == STATUS_OK; turn++) {
        proof_sums sums;
        outcome = prover_sum_packed(work, &sums, &witness, &(readings){0}, why);
        if (outcome != STATUS_OK)
            break;
        const proof made = proof_assemble(key, &sums, &hiding);
        reason cause;
        if (ref_proof_compare(&made, &expected, &cause) != STATUS_OK)
            outcome = FAIL(why, STATUS_FAULT, "from a packed witness of %zu wires, %s",
                           wanted->variables, cause.text);
    }
    free(room);
    return outcome;
}

status ref_prover_check_netlist(const cpu_curve *curve, const stage_tables *stages,
                                const prover_options *options, size_t steps, uint8_t room,
                                uint64_t seed, reason *why) {
    const trapdoor secret = trapdoor_of(&curve->scalars, seed);
    rng generator = rng_stream(seed, 3);
    scalar values[RANDOM_VALUES_MAX];
    netlist *shape = NULL;
    constraint_system rows;
    memory_block image = {0};
    status outcome =
        ref_random_netlist(&shape, values, &curve->scalars, steps, false, &generator, why);
    if (outcome == STATUS_OK)
        outcome = system_of_netlist(&rows, curve, shape, why);
    if (outcome == STATUS_OK)
        outcome = write_image(&image, &rows, &secret, NULL, why);
    if (outcome == STATUS_OK) {
        proving_key key = key_image_view(image.start, cpu_curves);
        key.rows = (matrices){0};
        prover_options packed = *options;
        packed.circuit = shape;
        const circuit wanted = netlist_circuit(shape, values);
        prover *work = NULL;
        outcome = open_squeezed(&work, &key, stages, packed, room, why);
        if (outcome == STATUS_OK)
            outcome = check_packed(work, &key, &secret, &wanted, seed, why);
        prover_close(work);
    }
    memory_close(image);
    netlist_close(shape);
    return outcome;
}

typedef struct {
    uint8_t *bytes;
    size_t size;
} growing_file;

static status append(void *opaque, const void *bytes, size_t size, reason *why) {
    growing_file *file = opaque;
    uint8_t *grown = realloc(file->bytes, file->size + size);
    if (!grown)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for a key's file");
    memcpy(grown + file->size, bytes, size);
    *file = (growing_file){grown, file->size + size};
    return STATUS_OK;
}

status ref_bellman_file(cursor *file, const cpu_curve *curve, const circuit *system,
                        const trapdoor *secret, const device_table *device, reason *why) {
    constraint_system rows;
    growing_file made = {0};
    status outcome = system_of_rows(&rows, curve, system, why);
    if (outcome == STATUS_OK)
        outcome = bellman_setup(&(byte_sink){append, &made}, &rows, secret, device, why);
    matrices_close(&rows.rows);
    *file = (cursor){made.bytes, made.size};
    return outcome;
}

status ref_prover_check_bellman(const cpu_curve *curve, const stage_tables *stages,
                                const prover_options *options, const circuit *system, uint8_t room,
                                uint64_t seed, reason *why) {
    const trapdoor secret = bellman_trapdoor(&curve->scalars, seed, 0);
    synthesis model = ref_lc_synthesize(system);
    const bellman_circuit shape = bellman_circuit_of(curve, &model);
    cursor file;
    bellman_file opened;
    proving_key key = {0};
    prover *work = NULL;
    status outcome = ref_bellman_file(&file, curve, system, &secret, stages->device, why);
    if (outcome == STATUS_OK)
        outcome = bellman_open_params(&opened, "the key", file, curve, why);
    if (outcome == STATUS_OK)
        outcome = bellman_load(&key, &opened, &shape, why);
    if (outcome == STATUS_OK)
        outcome = open_squeezed(&work, &key, stages, *options, room, why);
    if (outcome == STATUS_OK)
        outcome = check_both_ways(work, &key, &secret, system, seed, why);
    prover_close(work);
    memory_close(key.memory);
    free((void *)file.at);
    synthesis_free(&model, &system_allocator);
    return outcome;
}

status ref_prover_check_edges(const cpu_curve *curve, const stage_tables *stages,
                              const prover_options *options, uint64_t seed, reason *why) {
    // The constant alone; no private wire; more wires than the domain; a full domain.
    static const circuit_size sizes[] = {
        {0, 1, 1, 0, 0}, {1, 2, 2, 0, 0}, {3, 20, 1, 100, 0}, {29, 24, 3, 50, 150}};
    rng generator = rng_stream(seed, 2);
    status outcome = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(sizes) && outcome == STATUS_OK; i++) {
        circuit system = ref_random_circuit(&ref_curve_of(curve->id)->scalars, &curve->scalars,
                                            &sizes[i], &generator);
        outcome = ref_prover_check_circuit(curve, stages, options, &system, seed, why);
        if (outcome == STATUS_OK && stages->device && i + 1 == COUNT_OF(sizes))
            outcome = ref_prover_check_image(curve, stages, options, &system, 32, seed, why);
        if (outcome == STATUS_OK && i + 1 == COUNT_OF(sizes))
            outcome = ref_prover_check_bellman(curve, stages, options, &system, 32, seed, why);
        ref_random_circuit_free(&system);
    }
    if (outcome == STATUS_OK && stages->device)
        outcome = ref_prover_check_netlist(curve, stages, options, 8, 32, seed, why);
    return outcome;
}
