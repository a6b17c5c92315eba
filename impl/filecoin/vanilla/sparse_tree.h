// Trees of a sector's size that store and hash few nodes. Scalars are plain.
//
// The caller opens one, sets `leaves[slot]` for each slot below `leaf_slots`, and hashes it.
#pragma once

#include "base/memory.h"
#include "filecoin/vanilla/protocol/merkle.h"

// Within each region, leaves repeat with a period. The period is odd, so every level repeats with
// it too, and has that many distinct nodes in a region.
typedef struct {
    size_t trees; // side by side: the leaves' numbers run on from one to the next
    size_t period;
    unsigned region_bits; // the log of a region's leaves, or 0 if there is only one
} repetition;

typedef struct {
    tree_shape shape;
    repetition repeats; // zeros in a scattered tree
    uint64_t seed;
    scalar *leaves;
    size_t leaf_slots;
    struct {
        size_t slots;
        scalar *values;
        uint32_t *nodes; // in a scattered tree: those that are stored, in order
    } levels[NODE_BITS_MAX + 1];
    memory_block memory;
} sparse_tree;

// Any of its paths can be opened. Its leaves start as random numbers of 254 bits.
status sparse_tree_repeating(sparse_tree *tree, tree_shape shape, repetition repeats, uint64_t seed,
                             reason *why);
// Only the paths of `nodes` can be opened, since a subtree without one has a random number for its
// root. They may come in any order and more than once, and are left sorted.
status sparse_tree_scattered(sparse_tree *tree, tree_shape shape, uint32_t *nodes, size_t count,
                             uint64_t seed, reason *why);
// A zeroed one is ignored.
void sparse_tree_close(sparse_tree *tree);

// The first leaf that the slot stands for.
uint64_t sparse_tree_leaf_at(const sparse_tree *tree, size_t slot);
// Of a leaf that can be opened.
size_t sparse_tree_slot_of(const sparse_tree *tree, uint64_t leaf);

// On all cores.
void sparse_tree_hash(sparse_tree *tree);
// `index` counts within the level that has `below` bits under it.
scalar sparse_tree_node(const sparse_tree *tree, unsigned below, uint64_t index);
void sparse_tree_open_path(const sparse_tree *tree, merkle_path *path, uint64_t leaf);

static inline scalar sparse_tree_root(const sparse_tree *tree) {
    return sparse_tree_node(tree, tree->shape.node_bits, 0);
}

// A value of 254 bits that depends on nothing else.
scalar random_node(uint64_t seed, uint64_t index);
