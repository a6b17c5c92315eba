// Vanilla proofs: the inputs of Filecoin's provers, in upstream's formats.
#pragma once

#include "base/status.h"
#include "filecoin/shape.h"

typedef struct vanilla vanilla;

// What the files do not hold.
typedef struct {
    uint64_t miner_id;
    bool miner_given; // a PoRep file needs no miner, but is checked against one that is given
    uint8_t randomness[32];
    const char *registered_proof; // upstream's name, or NULL for the network's current type
} vanilla_context;

enum { DEFAULT_MINER_ID = 1000 };

// Gives STATUS_BAD_INPUT unless the file is a whole vanilla proof of this kind.
status vanilla_read(vanilla **opened, proof_kind kind, const char *path,
                    const vanilla_context *context, reason *why);
// Makes one from a sparse sector, which serves only for tests and benchmarks.
status vanilla_make(vanilla **made, const filecoin_shape *shape, const vanilla_context *context,
                    uint64_t seed, reason *why);
// NULL is ignored.
void vanilla_close(vanilla *input);

const filecoin_shape *vanilla_shape(const vanilla *input);
size_t vanilla_partitions(const vanilla *input);

// Checks every path, label and commitment. STATUS_INVALID names the partition and the challenge.
status vanilla_check(const vanilla *input, reason *why);

// Writes filecoin_value_count values, as circuits.h orders them. The inputs come from the
// commitments and the challenges that they lead to, as a verifier derives them, never from a path.
void vanilla_values(const vanilla *input, size_t partition, scalar *values);
