#include "filecoin/prover/verifier.h"

#include <stdlib.h>

#include "base/threads.h"
#include "field/scalar_math.h"
#include "filecoin/prover/key_files.h"
#include "groth16/verifier.h"

struct filecoin_verifier {
    filecoin_shape shape;
    proving_key key; // with no queries
};

status filecoin_verifier_open(filecoin_verifier **opened, const filecoin_shape *shape,
                              const char *folder, reason *why) {
    if (memory_allocate((void **)opened, sizeof **opened, "a verifier", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    proving_key *key = &(*opened)->key;
    (*opened)->shape = *shape;
    mapped_key mapped;
    status outcome = mapped_key_open(&mapped, folder, shape, KEY_VK, why);
    if (outcome == STATUS_OK)
        outcome = bellman_load(key, &mapped.file, NULL, why);
    file_unmap(mapped.bytes);
    return outcome == STATUS_OK ? verifying_key_check(&key->verifier, mapped.path.text, why)
                                : outcome;
}

void filecoin_verifier_close(filecoin_verifier *verifier) {
    if (verifier)
        memory_close(verifier->key.memory);
    free(verifier);
}

const verifying_key *filecoin_verifier_key(const filecoin_verifier *verifier) {
    return &verifier->key.verifier;
}

status partition_verify(const verifying_key *key, const uint8_t *bytes, scalar *values,
                        reason *why) {
    proof claimed;
    if (bellman_read_proof(&claimed, bytes, key->curve, why) != STATUS_OK)
        return STATUS_INVALID;
    for (size_t i = 0; i < key->inputs; i++)
        scalar_to_plain(&key->curve->scalars, &values[i], &values[i]);
    return proof_verify(key, &claimed, values + 1, key->inputs - 1, why);
}

typedef struct {
    const filecoin_verifier *verifier;
    const vanilla *input;
    const uint8_t *proofs;
} claim;

static status verify_one(void *opaque, size_t partition, reason *why) {
    const claim *all = opaque;
    scalar *values;
    reason cause;
    if (memory_allocate((void **)&values,
                        filecoin_value_count(&all->verifier->shape) * sizeof *values,
                        "a partition's values", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    vanilla_values(all->input, partition, values);
    status outcome =
        partition_verify(&all->verifier->key.verifier,
                         all->proofs + partition * BELLMAN_PROOF_BYTES, values, &cause);
    free(values);
    return outcome == STATUS_OK ? STATUS_OK
                                : FAIL(why, outcome, "partition %zu: %s", partition, cause.text);
}

status filecoin_verify(const filecoin_verifier *verifier, const vanilla *input,
                       const uint8_t *proofs, size_t bytes, reason *why) {
    const size_t partitions = vanilla_partitions(input);
    CHECK(key_label(vanilla_shape(input)) == key_label(&verifier->shape));
    if (bytes != partitions * BELLMAN_PROOF_BYTES)
        return FAIL(why, STATUS_INVALID,
                    "it has %zu bytes, and the input needs %zu: %d a partition", bytes,
                    partitions * BELLMAN_PROOF_BYTES, BELLMAN_PROOF_BYTES);
    return threads_try(threads_available(), verify_one, &(claim){verifier, input, proofs},
                       partitions, why);
}
