#include "filecoin/prover/prover.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/threads.h"
#include "circuit/containers.h"
#include "filecoin/prover/key_files.h"
#include "filecoin/prover/verifier.h"
#include "groth16/prover.h"
#include "groth16/verifier.h"

struct filecoin_prover {
    filecoin_shape shape;
    mapped_key mapped;
    keyed_circuit circuit;
    bool on_gpu;    // which takes a packed witness, where the CPU takes a synthesis
    void *compiled; // for the CPU
    proving_key key;
    prover_pool *provers;
    size_t cards;
};

// While a card sums one partition, the host finishes the one before and starts the next.
size_t filecoin_prover_width(const filecoin_prover *work) {
    return work->on_gpu ? 2 * work->cards : 1;
}

// The key's own pages are not counted: the kernel can drop them and read them again.
static status check_memory(const filecoin_prover *work, const prover_options *options,
                           reason *why) {
    const keyed_circuit *own = &work->circuit;
    const size_t each = packed_witness_bytes(own->net) +
                        netlist_size_of(own->net)->values * sizeof(scalar),
                 on_cpu = (own->counts.variables + SIDES * own->counts.rows) * sizeof(scalar) +
                          prover_synthesis_bytes(&own->size, options);
    reason purpose;
    reason_set(&purpose, "proving %s at %s", proof_kind_names[work->shape.kind],
               sector_size_names[work->shape.size]);
    return memory_check(bellman_loaded_bytes(&own->size) + filecoin_prover_width(work) * each +
                            (work->on_gpu ? 0 : on_cpu),
                        purpose.text, why);
}

static status load(filecoin_prover *work, const proving_device *device, reason *why) {
    work->on_gpu = device->gpu != NULL;
    work->cards = card_list_size(&device->cards);
    const prover_options options = {.circuit = work->on_gpu ? work->circuit.net : NULL};
    const circuit shape = netlist_circuit(work->circuit.net, NULL);
    status outcome = check_memory(work, &options, why);
    if (outcome == STATUS_OK)
        outcome = bellman_load(&work->key, &work->mapped.file, &work->circuit.counts, why);
    if (outcome == STATUS_OK && !work->on_gpu)
        outcome = compiled_table.compile(&work->compiled, &shape, &system_allocator, why);
    return outcome == STATUS_OK
               ? proving_device_pool(&work->provers, device, &work->key, options, why)
               : outcome;
}

status filecoin_prover_open(filecoin_prover **opened, const filecoin_shape *shape,
                            const char *folder, const proving_device *device, reason *why) {
    if (memory_allocate((void **)opened, sizeof **opened, "a prover", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    filecoin_prover *work = *opened;
    work->shape = *shape;
    status outcome = mapped_key_open(&work->mapped, folder, shape, KEY_PARAMS, why);
    if (outcome == STATUS_OK)
        outcome = keyed_circuit_open(&work->circuit, shape, why);
    if (outcome != STATUS_OK)
        return outcome;
    return bellman_fits(&work->mapped.file, &work->circuit.size)
               ? load(work, device, why)
               : mapped_key_refuse(&work->mapped, shape, why);
}

void filecoin_prover_close(filecoin_prover *work) {
    if (!work)
        return;
    prover_pool_close(work->provers);
    if (work->compiled)
        compiled_table.discard(work->compiled, &system_allocator);
    memory_close(work->key.memory);
    keyed_circuit_close(&work->circuit);
    file_unmap(work->mapped.bytes);
    free(work);
}

const verifying_key *filecoin_prover_key(const filecoin_prover *work) {
    return &work->key.verifier;
}

// Its witness comes in one of the two forms.
typedef struct {
    proof_sums *sums;
    readings *phases;
    const packed_witness *packed;
    const synthesis *made;
} partition_job;

static status sum_partition(void *opaque, prover *work, reason *why) {
    const partition_job *job = opaque;
    if (job->made)
        return prover_sum_synthesis(work, job->sums, job->made, job->phases, why);
    uint64_t mark = clock_wall_ns();
    status outcome = prover_sum_packed(work, job->sums, job->packed, job->phases, why);
    readings_lap(job->phases, "card_busy", &mark);
    return outcome;
}

static status sum_packed(filecoin_prover *work, proof_sums *sums, const scalar *values,
                         readings *phases, reason *why) {
    memory_block room = {.used = packed_witness_bytes(work->circuit.net)};
    uint64_t mark = clock_wall_ns();
    if (memory_open(&room, "a partition's witness", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    const packed_witness witness =
        packed_witness_compute(room.start, work->circuit.net, values, threads_available());
    readings_lap(phases, "synthesis", &mark);
    status outcome = prover_pool_run(work->provers, sum_partition,
                                     &(partition_job){sums, phases, &witness}, why);
    memory_close(room);
    return outcome;
}

static status sum_synthesis(filecoin_prover *work, proof_sums *sums, const scalar *values,
                            readings *phases, reason *why) {
    const circuit wanted = netlist_circuit(work->circuit.net, values);
    const builder_options options = {.memory = &system_allocator,
                                     .threads = (uint16_t)threads_available()};
    synthesis_report report;
    uint64_t mark = clock_wall_ns();
    status outcome = compiled_table.synthesize(work->compiled, &report, &wanted, &options, why);
    if (outcome != STATUS_OK)
        return outcome;
    readings_lap(phases, "synthesis", &mark);
    outcome = prover_pool_run(work->provers, sum_partition,
                              &(partition_job){sums, phases, .made = &report.made}, why);
    synthesis_free(&report.made, &system_allocator);
    return outcome;
}

// Testing a key's points takes as long as a proof, so it waits for one to fail.
static status blame_key(const filecoin_prover *work, size_t partition, reason *why) {
    const char *path = work->mapped.path.text;
    if (proving_key_check(&work->key, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return FAIL(why, STATUS_BAD_INPUT,
                "the proof of partition %zu does not verify, though its input is sound: %s is "
                "damaged, or was made for another circuit",
                partition, path);
}

status filecoin_prove_values(filecoin_prover *work, uint8_t *bytes, scalar *values,
                             size_t partition, readings *phases, reason *why) {
    const verifying_key *verifier = &work->key.verifier;
    blinding hiding;
    proof_sums sums;
    status outcome = blinding_draw(&hiding, &verifier->curve->scalars, why);
    if (outcome == STATUS_OK)
        outcome = (work->on_gpu ? sum_packed : sum_synthesis)(work, &sums, values, phases, why);
    if (outcome == STATUS_OK) {
        const proof made = proof_assemble(&work->key, &sums, &hiding);
        bellman_write_proof(bytes, &made, verifier->curve);
        outcome = partition_verify(verifier, bytes, values, why);
    }
    return outcome == STATUS_INVALID ? blame_key(work, partition, why) : outcome;
}

status filecoin_prove(filecoin_prover *work, uint8_t *bytes, const vanilla *input, size_t partition,
                      readings *phases, reason *why) {
    CHECK(key_label(vanilla_shape(input)) == key_label(&work->shape));
    scalar *values;
    if (memory_allocate((void **)&values, filecoin_value_count(&work->shape) * sizeof *values,
                        "a partition's values", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    vanilla_values(input, partition, values);
    status outcome = filecoin_prove_values(work, bytes, values, partition, phases, why);
    free(values);
    return outcome;
}

typedef struct {
    filecoin_prover *work;
    uint8_t *bytes;
    const vanilla *input;
    proving_progress *progress;
    pthread_mutex_t lock; // over the rest
    readings *phases;
    size_t done;
    bool failed;
} whole_proof;

static status prove_one(void *opaque, size_t partition, reason *why) {
    whole_proof *job = opaque;
    pthread_mutex_lock(&job->lock);
    const bool pointless = job->failed;
    pthread_mutex_unlock(&job->lock);
    if (pointless)
        return STATUS_OK;
    readings phases = {0};
    status outcome = filecoin_prove(job->work, job->bytes + partition * BELLMAN_PROOF_BYTES,
                                    job->input, partition, &phases, why);
    pthread_mutex_lock(&job->lock);
    job->failed |= outcome != STATUS_OK;
    readings_merge(job->phases, &phases);
    job->progress(++job->done, vanilla_partitions(job->input));
    pthread_mutex_unlock(&job->lock);
    return outcome;
}

status filecoin_prove_all(filecoin_prover *work, uint8_t *bytes, const vanilla *input,
                          proving_progress *progress, readings *phases, reason *why) {
    whole_proof job = {work, bytes, input, progress, PTHREAD_MUTEX_INITIALIZER, phases};
    return threads_try(filecoin_prover_width(work), prove_one, &job, vanilla_partitions(input),
                       why);
}
