#include "cases/prover/proof_job.h"

#include "base/digest.h"
#include "base/threads.h"
#include "ref/groth16.h"
#include "ref/lc.h"

enum { BLOCK_BYTES = 64, KEY_BYTES_A_BLOCK = 32 << 20, MESSAGE_STREAMS = 16 };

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

typedef struct {
    proof_input *input;
    proving_key key;
    trapdoor secret;
    circuit circuits[PROOFS_MAX];
    blinding hiding[PROOFS_MAX];
} expectations;

// The witness comes from the model, so a container that is wrong gives another proof.
static status expect_proof(void *opaque, size_t index, reason *why) {
    const expectations *work = opaque;
    synthesis_report model;
    status outcome = ref_lc_model.synthesize(NULL, &model, &work->circuits[index],
                                             &(builder_options){.memory = &system_allocator}, why);
    if (outcome != STATUS_OK)
        return outcome;
    work->input->expected[index] =
        ref_proof_expect(&work->key, &work->secret, &model.made, &work->hiding[index]);
    if (index == 0)
        ref_plain_copy(&ref_curve_of(work->input->curve)->scalars, work->input->witness,
                       model.made.assignment, work->input->variables);
    synthesis_free(&model.made, &system_allocator);
    return STATUS_OK;
}

void proof_job_prepare(assay_job *job, curve_id curve, size_t count) {
    proof_job_allow(job, KEY_BYTES_A_BLOCK * (size_t)assay_number(job, "blocks"), count);
    expectations *work = assay_memory(job, sizeof *work);
    for (size_t i = 0; i < count; i++) {
        work->circuits[i] = proof_job_circuit(job, curve, i);
        work->hiding[i] = proof_job_blinding(job, curve, i);
    }
    work->secret = trapdoor_of(&cpu_curve_of(curve)->scalars, assay_seed(job));
    circuit system;
    reason why;
    require(job, rows_of_circuit(&system, &work->circuits[0], &why), &why);
    key_shape shape = setup_shape(cpu_curve_of(curve), &system);
    require(job, key_shape_validate(&shape, "this circuit", &why), &why);

    size_t key_bytes = setup_file_bytes(&shape);
    proof_input *input = work->input =
        assay_input_create(job, sizeof *input + shape.variables * sizeof(scalar) + key_bytes);
    *input = (proof_input){curve, system.rows.rows, shape.variables, key_bytes};
    require(job,
            setup_write(input->witness + input->variables, &shape, &system, &work->secret, &why),
            &why);
    rows_free(&system.rows);
    proof_job_load_key(job, &work->key, "", KEY_VERIFIER);
    require(job, threads_try(threads_available(), expect_proof, work, count, &why), &why);
}

void proof_job_load_key(assay_job *job, proving_key *key, const char *path, key_parts parts) {
    const proof_input *input = assay_input(job);
    cursor file = {(const uint8_t *)(input->witness + input->variables), input->key_bytes};
    reason why;
    if (*path)
        require(job, file_map(&file, path, &why), &why);
    proof_job_allow(job, file.left, 1);
    require(job, zkey_read(key, *path ? path : "the key", file, cpu_curves, parts, &why), &why);
    if (*path)
        file_unmap(file);
}

prover_options proof_job_options(assay_job *job) {
    return (prover_options){.tables = assay_number_or(job, "tables", 0),
                            .streams = assay_number_or(job, "streams", 0),
                            .one_window = !assay_number_or(job, "window_per_msm", 1)};
}

void proof_job_check(assay_job *job, const proof *made, size_t count) {
    const proof_input *input = assay_input(job);
    reason why;
    for (size_t i = 0; i < count; i++)
        if (ref_proof_compare(&made[i], &input->expected[i], &why) != STATUS_OK)
            assay_fail(job, "in proof %zu of %zu, %s", i + 1, count, why.text);
    assay_digest(job, digest_bytes(DIGEST_START, made, count * sizeof *made));
}

void proof_job_check_circuits(assay_job *job) {
    curve_id curve = ((const proof_input *)assay_input(job))->curve;
    prover_options options = proof_job_options(job);
    reason why;
    require(job,
            ref_prover_check_edges(cpu_curve_of(curve), job_stages_of(job, curve), &options,
                                   assay_seed(job), &why),
            &why);
}
