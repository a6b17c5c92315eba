// What this folder's tests share.
#pragma once

#include <stdlib.h>

#include "base/digest.h"
#include "base/testing.h"
#include "filecoin/vanilla/contents.h"

enum { TEST_SEED = 42 };

static const vanilla_context usual = {DEFAULT_MINER_ID};

static inline vanilla *made_in(proof_kind kind, sector_size size, const vanilla_context *context) {
    const filecoin_shape shape = filecoin_shape_of(kind, size);
    vanilla *made;
    reason why;
    ASSERT_OK(vanilla_make(&made, &shape, context, TEST_SEED, &why));
    return made;
}

// Of every partition's values.
static inline uint64_t values_digest(const vanilla *input) {
    const size_t bytes = filecoin_value_count(vanilla_shape(input)) * sizeof(scalar);
    scalar *values = malloc(bytes);
    uint64_t digest = DIGEST_START;
    for (size_t k = 0; k < vanilla_partitions(input); k++) {
        vanilla_values(input, k, values);
        digest = digest_bytes(digest, values, bytes);
    }
    free(values);
    return digest;
}
