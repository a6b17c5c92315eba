#include "cases/prover/proof_job.h"

#include "base/digest.h"
#include "base/threads.h"
#include "groth16/card_plan.h"
#include "groth16/keygen/key_image.h"
#include "ref/groth16.h"

// The CPU makes a smaller key's points in less time than a GPU takes to start.
enum { GPU_SETUP_LOG_MIN = 19 };

curve_id proof_job_curve(assay_job *job) {
    return job_curve(job) == CURVE_COUNT ? CURVE_BLS12_381 : job_curve(job);
}

netlist *proof_job_shape(assay_job *job) {
    const case_circuit *source = job_circuit(job);
    return source->shape(job, source, &cpu_curve_of(proof_job_curve(job))->scalars);
}

static size_t image_offset(size_t variables) {
    return align_up(sizeof(proof_input) + variables * sizeof(scalar), 64);
}

static size_t values_offset(size_t variables, size_t key_bytes) {
    return align_up(image_offset(variables) + key_bytes, 64);
}

static scalar *values_in(const proof_input *input) {
    return (scalar *)((char *)input + values_offset(input->variables, input->key_bytes));
}

circuit proof_job_circuit(assay_job *job, const netlist *shape, size_t index) {
    return netlist_circuit(shape,
                           values_in(assay_input(job)) + index * netlist_size_of(shape)->values);
}

blinding proof_job_blinding(assay_job *job, curve_id curve, size_t index) {
    return blinding_of(&cpu_curve_of(curve)->scalars, assay_seed(job) + index);
}

void proof_job_allow(assay_job *job, size_t key_bytes, size_t proofs) {
    assay_allow_seconds(job, 1e-6 * (double)key_bytes * (double)proofs);
}

static key_size foreseen_size(assay_job *job, const netlist *shape) {
    key_size size;
    reason why;
    require(job, system_size_of_netlist(&size, cpu_curve_of(proof_job_curve(job)), shape, &why),
            &why);
    return size;
}

void proof_job_plan(assay_job *job, const netlist *shape, const stage_tables *stages,
                    const prover_options *options, bool with_rows, size_t host_bytes) {
    key_size size = foreseen_size(job, shape);
    if (!with_rows)
        size.rows = (matrices_size){0};
    reason why;
    if (stages->device)
        require(job, card_plan_for(&(card_plan){0}, &size, options, stages->device, &why), &why);
    else
        host_bytes += prover_host_bytes(size.variables, size.log_n);
    require(job, memory_check(host_bytes, "beside its key, this prover", &why), &why);
}

proving_key proof_job_key(assay_job *job) {
    const proof_input *input = assay_input(job);
    return key_image_view((const char *)input + image_offset(input->variables), cpu_curves);
}

static proof_input *make_key(assay_job *job, const netlist *shape, size_t values_bytes,
                             const trapdoor *secret) {
    key_size size = foreseen_size(job, shape);
    const curve_id curve = size.curve->id;
    reason why;
    // The oracle needs less than the exponents, which are freed by then.
    require(job,
            memory_check(values_offset(size.variables, key_image_bytes(&size)) + values_bytes +
                             matrices_bytes(&size.rows) +
                             exponents_bytes(size.variables, size.log_n),
                         "making this circuit's key", &why),
            &why);
    proof_job_allow(job, key_image_bytes(&size), 1);
    const device_table *device = size.log_n >= GPU_SETUP_LOG_MIN ? any_device(job, curve) : NULL;

    constraint_system system;
    key_exponents exponents;
    require(job, system_of_netlist(&system, size.curve, shape, &why), &why);
    require(job, exponents_open(&exponents, &system, secret, &why), &why);
    size = key_image_size(&system, &exponents);
    size_t offset = image_offset(size.variables), key_bytes = key_image_bytes(&size);
    proof_input *input =
        assay_input_create(job, values_offset(size.variables, key_bytes) + values_bytes);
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

// An expected proof verifies, so a container or a prover that is wrong gives another.
void proof_job_prepare(assay_job *job, size_t count) {
    curve_id curve = proof_job_curve(job);
    const trapdoor secret = trapdoor_of(&cpu_curve_of(curve)->scalars, assay_seed(job));
    const netlist *shape = proof_job_shape(job);
    // Before the key, so that a bad input is refused at once.
    const size_t values_bytes = count * netlist_size_of(shape)->values * sizeof(scalar);
    scalar *values = assay_memory(job, values_bytes);
    job_circuit(job)->values(job, job_circuit(job), shape, values, count);
    proof_input *input = make_key(job, shape, values_bytes, &secret);
    memcpy(values_in(input), values, values_bytes);
    const proving_key key = proof_job_key(job);
    void *packed = assay_memory(job, packed_witness_bytes(shape));
    scalar *room = assay_memory(job, key.rows.size.rows * sizeof *room);
    // From the last, so that the first proof's witness stays.
    for (size_t i = count; i-- > 0;) {
        assay_progress(job);
        blinding hiding = proof_job_blinding(job, curve, i);
        const packed_witness witness = packed_witness_compute(
            packed, shape, values + i * netlist_size_of(shape)->values, threads_available());
        packed_witness_expand(input->witness, shape, &witness, threads_available());
        input->expected[i] =
            ref_proof_expect_of_witness(&key, &secret, input->witness, &hiding, room);
    }
}

prover_options proof_job_options(assay_job *job, curve_id curve) {
    return (prover_options){.tables = assay_number_or(job, "tables", 0),
                            .streams = assay_number_or(job, "streams", 0),
                            .one_window = !assay_number_or(job, "window_per_msm", 1),
                            .card_bytes = (size_t)assay_number_or(job, "memory_mib", 0) << 20,
                            .guests = job_guests(curve)};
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
    prover_options options = proof_job_options(job, curve);
    reason why;
    require(job,
            ref_prover_check_edges(cpu_curve_of(curve), job_stages_of(job, curve), &options,
                                   assay_seed(job), &why),
            &why);
}
