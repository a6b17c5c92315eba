#include "cases/prover/proof_job.h"

#include "base/digest.h"
#include "groth16/card_plan.h"
#include "groth16/key_image.h"
#include "ref/groth16.h"

enum { BLOCK_BYTES = 64, MESSAGE_STREAMS = 16 };
// The CPU makes a smaller key's points in less time than a GPU takes to start.
enum { GPU_SETUP_LOG_MIN = 19 };

curve_id proof_job_curve(assay_job *job) {
    return job_curve(job) == CURVE_COUNT ? CURVE_BLS12_381 : job_curve(job);
}

circuit proof_job_circuit(assay_job *job, curve_id curve, size_t index) {
    size_t bytes = BLOCK_BYTES * (size_t)assay_number(job, "blocks");
    uint8_t *message = assay_memory(job, bytes);
    rng generator = rng_stream(assay_seed(job), MESSAGE_STREAMS + index);
    for (size_t i = 0; i < bytes; i++)
        message[i] = (uint8_t)rng_next(&generator);
    return (circuit){.kind = CIRCUIT_SHA256,
                     .field = &cpu_curve_of(curve)->scalars,
                     .message = message,
                     .message_bytes = bytes};
}

blinding proof_job_blinding(assay_job *job, curve_id curve, size_t index) {
    return blinding_of(&cpu_curve_of(curve)->scalars, assay_seed(job) + index);
}

void proof_job_allow(assay_job *job, size_t key_bytes, size_t proofs) {
    assay_allow_seconds(job, 1e-6 * (double)key_bytes * (double)proofs);
}

static key_size foreseen_size(assay_job *job) {
    key_size size;
    reason why;
    require(job,
            system_size_of_sha256(&size, cpu_curve_of(proof_job_curve(job)),
                                  (size_t)assay_number(job, "blocks"), &why),
            &why);
    return size;
}

void proof_job_plan(assay_job *job, const stage_tables *stages, const prover_options *options,
                    bool with_rows, size_t row_bytes) {
    key_size size = foreseen_size(job);
    size_t host_bytes = row_bytes * size.rows.rows;
    if (!with_rows)
        size.rows = (matrices_size){0};
    reason why;
    if (stages->device)
        require(job, card_plan_for(&(card_plan){0}, &size, options, stages->device, &why), &why);
    else
        host_bytes += prover_host_bytes(size.variables, size.log_n);
    require(job, memory_check(host_bytes, "beside its key, this prover", &why), &why);
}

static size_t image_offset(size_t variables) {
    return align_up(sizeof(proof_input) + variables * sizeof(scalar), 64);
}

proving_key proof_job_key(assay_job *job) {
    const proof_input *input = assay_input(job);
    return key_image_view((const char *)input + image_offset(input->variables), cpu_curves);
}

static proof_input *make_key(assay_job *job, curve_id curve, const trapdoor *secret) {
    key_size size = foreseen_size(job);
    reason why;
    // The oracle needs less than the exponents, which are freed by then.
    require(job,
            memory_check(image_offset(size.variables) + key_image_bytes(&size) +
                             matrices_bytes(&size.rows) +
                             exponents_bytes(size.variables, size.log_n),
                         "making this circuit's key", &why),
            &why);
    proof_job_allow(job, key_image_bytes(&size), 1);
    const device_table *device = size.log_n >= GPU_SETUP_LOG_MIN ? any_device(job, curve) : NULL;

    constraint_system system;
    key_exponents exponents;
    require(job, system_of_sha256(&system, size.curve, (size_t)assay_number(job, "blocks"), &why),
            &why);
    require(job, exponents_open(&exponents, &system, secret, &why), &why);
    size = key_image_size(&system, &exponents);
    size_t offset = image_offset(size.variables), key_bytes = key_image_bytes(&size);
    proof_input *input = assay_input_create(job, offset + key_bytes);
    *input = (proof_input){curve, size.variables, key_bytes};
    status outcome =
        key_image_write((char *)input + offset, &size, &system, &exponents, secret, device, &why);
    // A card that is full or busy is no reason to skip the CPU's variants.
    if (device && (outcome == STATUS_NO_MEMORY || outcome == STATUS_UNAVAILABLE))
        outcome =
            key_image_write((char *)input + offset, &size, &system, &exponents, secret, NULL, &why);
    require(job, outcome, &why);
    memory_close(exponents.memory);
    matrices_close(&system.rows);
    return input;
}

// No container has a part in the expected proofs, so one that is wrong gives another proof.
void proof_job_prepare(assay_job *job, size_t count) {
    curve_id curve = proof_job_curve(job);
    const trapdoor secret = trapdoor_of(&cpu_curve_of(curve)->scalars, assay_seed(job));
    proof_input *input = make_key(job, curve, &secret);
    const proving_key key = proof_job_key(job);
    uint8_t *bits = assay_memory(job, key.variables);
    scalar *room = assay_memory(job, key.rows.size.rows * sizeof *room);
    // From the last, so that the first proof's witness stays.
    for (size_t i = count; i-- > 0;) {
        assay_progress(job);
        circuit wanted = proof_job_circuit(job, curve, i);
        blinding hiding = proof_job_blinding(job, curve, i);
        ref_sha256_witness(input->witness, key.variables, &wanted, bits);
        input->expected[i] =
            ref_proof_expect_of_witness(&key, &secret, input->witness, &hiding, room);
    }
}

prover_options proof_job_options(assay_job *job) {
    return (prover_options){.tables = assay_number_or(job, "tables", 0),
                            .streams = assay_number_or(job, "streams", 0),
                            .one_window = !assay_number_or(job, "window_per_msm", 1),
                            .card_bytes = (size_t)assay_number_or(job, "memory_mib", 0) << 20};
}

void proof_job_check(assay_job *job, const proof *made, size_t count) {
    const proof_input *input = assay_input(job);
    reason why;
    for (size_t i = 0; i < count; i++)
        if (ref_proof_compare(&made[i], &input->expected[i], &why) != STATUS_OK)
            assay_fail(job, "in proof %zu of %zu, %s", i + 1, count, why.text);
    assay_digest(job, digest_bytes(DIGEST_START, made, count * sizeof *made));
}

void proof_job_check_circuits(assay_job *job, curve_id curve) {
    prover_options options = proof_job_options(job);
    reason why;
    require(job,
            ref_prover_check_edges(cpu_curve_of(curve), job_stages_of(job, curve), &options,
                                   assay_seed(job), &why),
            &why);
}
