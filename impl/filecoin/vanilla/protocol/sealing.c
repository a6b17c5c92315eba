#include "filecoin/vanilla/protocol/sealing.h"

#include <endian.h>
#include <string.h>

#include "base/check.h"
#include "base/numbers.h"
#include "filecoin/vanilla/protocol/hashes.h"

scalar replica_id_of(const registered_proof *type, uint64_t miner_id, uint64_t sector_id,
                     const scalar *ticket, const scalar *comm_d) {
    const uint64_t sector = htobe64(sector_id);
    uint8_t prover_id[NODE_BYTES] = {0}; // unsigned LEB128
    for (uint8_t *at = prover_id; miner_id > 0; miner_id >>= 7)
        *at++ = (uint8_t)((miner_id & 0x7f) | (miner_id > 0x7f ? 0x80 : 0));
    return cut_to_254_bits(SHA256_OF({prover_id, NODE_BYTES}, {&sector, sizeof sector},
                                     {ticket, NODE_BYTES}, {comm_d, NODE_BYTES},
                                     {&type->porep_id, NODE_BYTES}));
}

static scalar key_for(const char *purpose, const registered_proof *type) {
    return SHA256_OF({purpose, strlen(purpose)}, {&type->porep_id, NODE_BYTES});
}

sector_graph graph_of(const registered_proof *type) {
    return (sector_graph){type->shape.node_bits, type->first_graph,
                          key_for("Filecoin_DRSample", type), key_for("Filecoin_Feistel", type)};
}

// One parent is the node before. The others are sampled in a graph with that many times the nodes:
// first a power of two, and then a distance between it and its half.
static void base_parents(const sector_graph *graph, uint32_t *parents, uint32_t node) {
    enum { SAMPLED = BASE_PARENTS - 1, ROUNDS = 8 };
    static const uint32_t no_nonce[3];
    if (node < 2) {
        memset(parents, 0, BASE_PARENTS * sizeof *parents);
        return;
    }
    scalar key = graph->base_key;
    key.limbs[3] = (uint32_t)key.limbs[3] | (uint64_t)node << 32;
    uint32_t blocks[2][CHACHA_WORDS];
    uint64_t draws[SAMPLED][2];
    for (uint32_t i = 0; i < COUNT_OF(blocks); i++)
        chacha_block(blocks[i], ROUNDS, &key, no_nonce, i);
    memcpy(draws, blocks, sizeof draws);

    const uint64_t place = (uint64_t)node * SAMPLED;
    const unsigned powers = bit_length(place - 1);
    CHECK(powers > 0);
    parents[graph->first_version ? SAMPLED : 0] = node - 1;
    for (unsigned i = 0; i < SAMPLED; i++) {
        const uint64_t farthest = min_size(place, (size_t)2 << draws[i][0] % powers);
        const uint64_t nearest = max_size(2, farthest / 2);
        const uint64_t distance = nearest + draws[i][1] % (farthest - nearest + 1);
        parents[i + !graph->first_version] = (uint32_t)((place - distance) / SAMPLED);
    }
}

// A Feistel network on an even number of bits, repeated until the edge fits in `bits`.
static uint64_t permute_edge(const sector_graph *graph, uint64_t edge, unsigned bits) {
    enum { ROUNDS = 3 };
    const unsigned half = (bits + 1) / 2;
    const uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        for (unsigned round = 0; round < ROUNDS; round++) {
            const uint64_t message[] = {htobe64(edge & mask),
                                        htobe64(graph->expander_keys.limbs[round])};
            uint64_t digest[BLAKE2B_BYTES_MAX / 8];
            blake2b_short(digest, sizeof digest, "", (byte_span){message, sizeof message});
            edge = (edge & mask) << half | (edge >> half ^ (be64toh(digest[0]) & mask));
        }
    } while (edge >> bits);
    return edge;
}

void graph_parents(const sector_graph *graph, uint32_t parents[PARENTS], uint32_t node) {
    const unsigned edge_bits = graph->node_bits + bit_length(EXPANDER_PARENTS - 1);
    base_parents(graph, parents, node);
    for (unsigned i = 0; i < EXPANDER_PARENTS; i++) {
        uint64_t edge = permute_edge(graph, (uint64_t)node * EXPANDER_PARENTS + i, edge_bits);
        parents[BASE_PARENTS + i] =
            (uint32_t)((graph->first_version ? (uint32_t)edge : edge) / EXPANDER_PARENTS);
    }
}

void label_inputs(scalar inputs[LABEL_PARENTS], const scalar *const columns[PARENTS],
                  unsigned layer) {
    for (unsigned i = 0; i < LABEL_PARENTS; i++) {
        const unsigned parent = i % (layer == 1 ? BASE_PARENTS : PARENTS);
        inputs[i] = columns[parent][parent < BASE_PARENTS ? layer - 1 : layer - 2];
    }
}

scalar label_of(const scalar *replica_id, unsigned layer, uint32_t node,
                const scalar inputs[LABEL_PARENTS]) {
    const uint32_t place[NODE_BYTES / 4] = {htobe32(layer), 0, htobe32(node)};
    return cut_to_254_bits(SHA256_OF({replica_id, NODE_BYTES}, {place, sizeof place},
                                     {inputs, LABEL_PARENTS * sizeof *inputs}));
}
