// The nodes that a verifier asks for. Scalars are plain.
#pragma once

#include "filecoin/vanilla/protocol/registry.h"

// `index` counts across the partitions. The node is never the first.
uint32_t porep_challenge(const registered_proof *type, const scalar *replica_id,
                         const scalar *comm_r, const scalar *seed, size_t index);

// `position` is the sector's among those that are proved, in the order of their numbers.
uint32_t post_challenge(const registered_proof *type, const scalar *randomness, uint64_t sector_id,
                        size_t position, size_t index);

uint32_t snap_challenge(const filecoin_shape *shape, const scalar *comm_r_new, size_t partition,
                        size_t index);

// Of the numbers of high bits that the circuit allows, the network uses this one.
static inline unsigned snap_high_bits(const filecoin_shape *shape) {
    return shape->high_bits[3];
}

// An updated replica's node: the old one, plus the data times a factor that its high bits pick.
scalar snap_encode(const filecoin_shape *shape, const scalar *comm_d_new, const scalar *comm_r_old,
                   uint32_t node, const scalar *old_leaf, const scalar *data_leaf);
