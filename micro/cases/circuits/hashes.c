#include "cases/circuits/circuits.h"
#include "circuit/netlist/hash_circuits.h"
#include "field/scalar_math.h"

enum { BLOCK_BYTES = 64, FIRST_STREAM = 16, DEFAULT_ARITY = 8, DEFAULT_HASHES = 10 };

static size_t message_bytes(assay_job *job) {
    return BLOCK_BYTES * (size_t)assay_number(job, "blocks");
}

static netlist *sha256_shape(assay_job *job, const case_circuit *own, const scalar_field *field) {
    (void)own;
    netlist *shape;
    net_wire digest[COMPRESS_STATE_BITS];
    reason why;
    require(job, sha256_netlist(&shape, digest, field, message_bytes(job), &system_allocator, &why),
            &why);
    return shape;
}

static void sha256_messages(assay_job *job, const case_circuit *own, const netlist *shape,
                            scalar *values, size_t count) {
    (void)own;
    const size_t bytes = message_bytes(job);
    uint8_t *message = assay_memory(job, bytes);
    for (size_t index = 0; index < count; index++, values += netlist_size_of(shape)->values) {
        rng generator = rng_stream(assay_seed(job), FIRST_STREAM + index);
        for (size_t i = 0; i < bytes; i++)
            message[i] = (uint8_t)rng_next(&generator);
        sha256_values(values, netlist_field(shape), message, bytes);
    }
}

static netlist *poseidon_shape(assay_job *job, const case_circuit *own, const scalar_field *field) {
    (void)own;
    const unsigned arity = (unsigned)assay_number_or(job, "arity", DEFAULT_ARITY);
    poseidon *spec = assay_memory(job, sizeof *spec);
    poseidon_derive(spec, field, arity, poseidon_tree_tag(arity));
    netlist *shape;
    reason why;
    require(job,
            poseidon_netlist(&shape, spec, (size_t)assay_number_or(job, "hashes", DEFAULT_HASHES),
                             &why),
            &why);
    return shape;
}

static void random_values(assay_job *job, const case_circuit *own, const netlist *shape,
                          scalar *values, size_t count) {
    (void)own;
    const size_t each = netlist_size_of(shape)->values;
    const scalar_field *field = netlist_field(shape);
    rng generator = rng_stream(assay_seed(job), FIRST_STREAM);
    for (size_t i = 0; i < count * each; i++)
        values[i] = i % each == 0 ? field->one : scalar_draw(field, &generator);
}

static const assay_option sha256_params[] = {SHA256_PARAMS, {0}},
                          poseidon_params[] = {POSEIDON_PARAMS, {0}};

const case_circuit sha256_circuit = {sha256_params, sha256_shape, sha256_messages},
                   poseidon_circuit = {poseidon_params, poseidon_shape, random_values};
