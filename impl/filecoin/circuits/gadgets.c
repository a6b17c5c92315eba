#include "filecoin/circuits/gadgets.h"

#include <string.h>

// Xored into an index, it mirrors the bits of each byte.
enum { BYTE_MIRROR = 7, ARITY_MAX = 8, ARITY_BITS_MAX = 3 };

void node_unpack(netlist_writer *writer, net_wire message[NODE_MESSAGE_BITS], net_wire node) {
    net_wire bits[NODE_MESSAGE_BITS];
    net_apply(writer, bits, NODE_MESSAGE_BITS - 1, (gadget){GADGET_UNPACK, 1}, &node, 0);
    bits[NODE_MESSAGE_BITS - 1] = net_constant(false);
    for (size_t i = 0; i < NODE_MESSAGE_BITS; i++)
        message[i] = bits[i ^ BYTE_MIRROR];
}

net_wire node_of_message(netlist_writer *writer, const net_wire *message, size_t bits) {
    net_wire digest[NODE_MESSAGE_BITS], kept[NODE_MESSAGE_BITS - 2];
    net_sha256(writer, digest, message, bits);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        kept[i] = digest[i ^ BYTE_MIRROR];
    return net_compute(writer, GADGET_PACK, kept, COUNT_OF(kept));
}

net_wire node_hash(netlist_writer *writer, tree_hash tree, const net_wire *children,
                   unsigned count) {
    if (tree == TREE_POSEIDON)
        return net_hash(writer, filecoin_hash_of(count), children);
    net_wire message[2 * NODE_MESSAGE_BITS];
    node_unpack(writer, message, children[0]);
    node_unpack(writer, message + NODE_MESSAGE_BITS, children[1]);
    return node_of_message(writer, message, COUNT_OF(message));
}

static unsigned level_bits(tree_hash tree, unsigned node_bits, unsigned below) {
    return tree == TREE_POSEIDON ? poseidon_level_bits(node_bits, below) : 1;
}

static net_wire climb(netlist_writer *writer, tree_hash tree, net_wire node,
                      const net_wire *siblings, const net_wire *place, unsigned bits) {
    const unsigned arity = 1U << bits;
    net_wire operands[ARITY_MAX + ARITY_BITS_MAX] = {node}, children[ARITY_MAX];
    memcpy(operands + 1, siblings, (arity - 1) * sizeof *siblings);
    memcpy(operands + arity, place, bits * sizeof *place);
    net_apply(writer, children, arity, (gadget){GADGET_INSERT, arity + bits}, operands, 0);
    return node_hash(writer, tree, children, arity);
}

void prove_inclusion(netlist_writer *writer, tree_hash tree, unsigned node_bits, net_wire leaf,
                     net_wire root) {
    const net_wire input = net_input(writer);
    net_wire place[NODE_BITS_MAX], siblings[ARITY_MAX - 1], node = leaf;
    for (unsigned below = 0, bits; below < node_bits; below += bits) {
        bits = level_bits(tree, node_bits, below);
        net_given_bits(writer, place + below, input.which, below, bits);
        net_given(writer, siblings, (1U << bits) - 1);
        node = climb(writer, tree, node, siblings, place + below, bits);
    }
    net_bits_equal(writer, place, node_bits, input);
    net_equal(writer, node, root);
}

size_t path_siblings(tree_hash tree, unsigned node_bits) {
    return tree == TREE_POSEIDON ? poseidon_path_siblings(node_bits) : node_bits;
}

void prove_path(netlist_writer *writer, tree_hash tree, const net_wire *place, unsigned node_bits,
                const net_wire *siblings, net_wire leaf, net_wire root) {
    net_wire node = leaf;
    for (unsigned below = 0, bits; below < node_bits; below += bits) {
        bits = level_bits(tree, node_bits, below);
        node = climb(writer, tree, node, siblings, place + below, bits);
        siblings += (1U << bits) - 1;
    }
    net_equal(writer, node, root);
}
