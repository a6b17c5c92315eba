#include "prover/loaded_key.h"

#include <stdlib.h>

#include "base/memory.h"
#include "curves/curves.h"
#include "groth16/circom/circom.h"
#include "groth16/circom/zkey.h"
#include "groth16/prover.h"
#include "groth16/verifier.h"

struct loaded_key {
    const char *path;
    cursor bytes;
    key_file file;
    proving_key key;
    prover_pool *provers;
};

status loaded_key_open(loaded_key **opened, const char *path, reason *why) {
    if (memory_allocate((void **)opened, sizeof **opened, path, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    loaded_key *key = *opened;
    key->path = path;
    return file_map(&key->bytes, path, why) == STATUS_OK
               ? zkey_open(&key->file, path, key->bytes, cpu_curves, why)
               : STATUS_BAD_INPUT;
}

status loaded_key_load(loaded_key *key, const proving_device *device, reason *why) {
    const key_shape *shape = &key->file.shape;
    size_t scratch = device->gpu ? 0 : prover_host_bytes(shape->variables, shape->log_n);
    reason purpose;
    reason_set(&purpose, "proving with %s", key->path);
    status outcome = memory_check(zkey_loaded_bytes(shape, KEY_ROWS) + scratch, purpose.text, why);
    if (outcome == STATUS_OK)
        outcome = zkey_load(&key->key, &key->file, KEY_ROWS, why);
    return outcome == STATUS_OK
               ? proving_device_pool(&key->provers, device, &key->key, (prover_options){0}, why)
               : outcome;
}

void loaded_key_close(loaded_key *key) {
    if (!key)
        return;
    prover_pool_close(key->provers);
    zkey_free(&key->key);
    file_unmap(key->bytes);
    free(key);
}

status loaded_key_read_witness(const loaded_key *key, scalar **witness, const char *path,
                               reason *why) {
    const key_shape *shape = &key->file.shape;
    known_fields known = known_fields_of(cpu_curves);
    cursor bytes;
    if (file_map(&bytes, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    status outcome = circom_read_wtns(
        witness, path, bytes, &(witness_owner){key->path, shape->curve->id, shape->variables},
        &known, why);
    file_unmap(bytes);
    return outcome;
}

typedef struct {
    const scalar *witness;
    proof_sums sums;
} witness_job;

static status sum_witness(void *opaque, prover *work, reason *why) {
    witness_job *job = opaque;
    return prover_sum_witness(work, &job->sums, job->witness, &(readings){0}, why);
}

status loaded_key_prove(loaded_key *key, proof *made, const scalar *witness, const char *name,
                        reason *why) {
    const verifying_key *verifier = &key->key.verifier;
    blinding hiding;
    witness_job job = {witness};
    status outcome = blinding_draw(&hiding, &verifier->curve->scalars, why);
    if (outcome == STATUS_OK)
        outcome = prover_pool_run(key->provers, sum_witness, &job, why);
    if (outcome != STATUS_OK)
        return outcome;
    *made = proof_assemble(&key->key, &job.sums, &hiding);

    // A key does not hold the matrix C, so this is the only test of the witness.
    outcome = proof_verify(verifier, made, witness + 1, verifier->inputs - 1, why);
    if (outcome != STATUS_INVALID)
        return outcome;
    if (proving_key_check(&key->key, key->path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return FAIL(
        why, STATUS_INVALID,
        "%s does not satisfy the circuit of %s: its proof does not verify, and was not written",
        name, key->path);
}

const verifying_key *loaded_key_verifier(const loaded_key *key) {
    return &key->key.verifier;
}
