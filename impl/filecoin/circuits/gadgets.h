// What Filecoin's circuits share: nodes as SHA-256 reads them, and Merkle paths.
#pragma once

#include "circuit/netlist/writer.h"
#include "filecoin/shape.h"

enum { NODE_MESSAGE_BITS = 8 * NODE_BYTES };

typedef enum { TREE_SHA256, TREE_POSEIDON } tree_hash;

// Unpacks a node into the bits of its 32 little-endian bytes, in SHA-256's order.
void node_unpack(netlist_writer *writer, net_wire message[NODE_MESSAGE_BITS], net_wire node);
// SHA-256, cut to 254 bits.
net_wire node_of_message(netlist_writer *writer, const net_wire *message, size_t bits);
// Of a tree's node from its children, or of a column from its labels.
net_wire node_hash(netlist_writer *writer, tree_hash tree, const net_wire *children,
                   unsigned count);

// Shows that the leaf is under the root, at the place that is the next input. The path is private.
void prove_inclusion(netlist_writer *writer, tree_hash tree, unsigned node_bits, net_wire leaf,
                     net_wire root);

size_t path_siblings(tree_hash tree, unsigned node_bits);
// The same, where the place and the path are variables already.
void prove_path(netlist_writer *writer, tree_hash tree, const net_wire *place, unsigned node_bits,
                const net_wire *siblings, net_wire leaf, net_wire root);

void write_porep(netlist_writer *writer, const filecoin_shape *shape);
void write_post(netlist_writer *writer, const filecoin_shape *shape);
void write_snap(netlist_writer *writer, const filecoin_shape *shape);
