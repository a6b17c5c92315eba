// What sealing computes, one node at a time. Scalars are plain.
#pragma once

#include "filecoin/vanilla/protocol/registry.h"

scalar replica_id_of(const registered_proof *type, uint64_t miner_id, uint64_t sector_id,
                     const scalar *ticket, const scalar *comm_d);

typedef struct {
    unsigned node_bits;
    bool first_version;
    scalar base_key, expander_keys;
} sector_graph;

sector_graph graph_of(const registered_proof *type);
// The base parents, which come before the node, and then the expander's.
void graph_parents(const sector_graph *graph, uint32_t parents[PARENTS], uint32_t node);

// What a node's label hashes in a layer, counted from 1. `columns` are its parents' labels.
void label_inputs(scalar inputs[LABEL_PARENTS], const scalar *const columns[PARENTS],
                  unsigned layer);
// Of any node but the first.
scalar label_of(const scalar *replica_id, unsigned layer, uint32_t node,
                const scalar inputs[LABEL_PARENTS]);
