// PoRep: at each challenged node, every layer's label follows from its parents' committed labels,
// and the replica is the data plus the last label.
#include <string.h>

#include "filecoin/circuits/gadgets.h"

enum { LAYER_BITS = 32, NODE_NUMBER_BITS = 64, LABEL_HEADER_NODES = 2 };

typedef struct {
    net_wire replica_id[NODE_MESSAGE_BITS];
    net_wire comm_d, comm_c, comm_r_last;
} sector_wires;

typedef struct {
    net_wire node[NODE_NUMBER_BITS];
    net_wire columns[PARENTS][LAYERS_MAX];
} challenge_wires;

// A label hashes the replica's id, the layer from 1 and the node, and then the parents: those in
// its own layer, and those in the layer before if there is one.
static net_wire write_label(netlist_writer *writer, const sector_wires *sector,
                            const challenge_wires *challenge, unsigned layer) {
    net_wire message[(LABEL_HEADER_NODES + LABEL_PARENTS) * NODE_MESSAGE_BITS];
    memcpy(message, sector->replica_id, sizeof sector->replica_id);
    net_wire *position = message + NODE_MESSAGE_BITS, *parents = position + NODE_MESSAGE_BITS;
    for (unsigned i = 0; i < NODE_MESSAGE_BITS; i++)
        position[i] = net_constant(i < LAYER_BITS && (layer + 1) >> (LAYER_BITS - 1 - i) & 1);
    for (unsigned i = 0; i < NODE_NUMBER_BITS; i++)
        position[LAYER_BITS + i] = challenge->node[NODE_NUMBER_BITS - 1 - i];

    const size_t distinct = layer == 0 ? BASE_PARENTS : PARENTS;
    for (size_t i = 0; i < distinct; i++)
        node_unpack(writer, parents + i * NODE_MESSAGE_BITS,
                    challenge->columns[i][i < BASE_PARENTS ? layer : layer - 1]);
    for (size_t i = distinct * NODE_MESSAGE_BITS; i < (size_t)LABEL_PARENTS * NODE_MESSAGE_BITS;
         i++)
        parents[i] = parents[i - distinct * NODE_MESSAGE_BITS];
    return node_of_message(writer, message, COUNT_OF(message));
}

static void prove_column(netlist_writer *writer, const filecoin_shape *shape,
                         const net_wire *column, net_wire comm_c) {
    prove_inclusion(writer, TREE_POSEIDON, shape->node_bits,
                    node_hash(writer, TREE_POSEIDON, column, shape->layers), comm_c);
}

static void write_challenge(netlist_writer *writer, const filecoin_shape *shape,
                            const sector_wires *sector) {
    const net_wire data = net_private(writer);
    prove_inclusion(writer, TREE_SHA256, shape->node_bits, data, sector->comm_d);
    challenge_wires challenge;
    for (size_t i = 0; i < PARENTS; i++) {
        net_given(writer, challenge.columns[i], shape->layers);
        prove_column(writer, shape, challenge.columns[i], sector->comm_c);
    }
    const net_wire node = net_input(writer);
    net_given_bits(writer, challenge.node, node.which, 0, NODE_NUMBER_BITS);
    net_bits_equal(writer, challenge.node, NODE_NUMBER_BITS, node);

    net_wire labels[LAYERS_MAX];
    for (unsigned layer = 0; layer < shape->layers; layer++)
        labels[layer] = write_label(writer, sector, &challenge, layer);
    const net_wire encoded =
        net_sum(writer, (const net_wire[]){labels[shape->layers - 1], data}, 2);
    prove_inclusion(writer, TREE_POSEIDON, shape->node_bits, encoded, sector->comm_r_last);
    prove_column(writer, shape, labels, sector->comm_c);
}

void write_porep(netlist_writer *writer, const filecoin_shape *shape) {
    sector_wires sector;
    node_unpack(writer, sector.replica_id, net_public(writer));
    sector.comm_d = net_public(writer);
    const net_wire comm_r = net_public(writer);
    sector.comm_r_last = net_private(writer);
    sector.comm_c = net_private(writer);
    net_equal(
        writer, comm_r,
        node_hash(writer, TREE_POSEIDON, (const net_wire[]){sector.comm_c, sector.comm_r_last}, 2));
    for (unsigned i = 0; i < shape->challenges; i++) {
        net_begin_task(writer);
        write_challenge(writer, shape, &sector);
    }
}
