// Paths in a sector's trees. Scalars are plain.
#pragma once

#include "filecoin/shape.h"

enum { ARITY_MAX = 8, SIBLINGS_MAX = NODE_BITS_MAX / 3 * 7 + NODE_BITS_MAX % 3 };

typedef struct {
    unsigned node_bits;
    bool of_data; // binary SHA-256, where the others are Poseidon
} tree_shape;

static inline tree_shape data_tree_of(const filecoin_shape *shape) {
    return (tree_shape){shape->node_bits, true};
}

// The columns' tree has this shape too.
static inline tree_shape replica_tree_of(const filecoin_shape *shape) {
    return (tree_shape){shape->node_bits, false};
}

// A level is named by the bits of a leaf's number that lie below it. This is the log of the arity
// that leads to the next.
static inline unsigned level_bits(tree_shape tree, unsigned below) {
    return tree.of_data ? 1 : poseidon_level_bits(tree.node_bits, below);
}

// How many siblings a path has under that level.
static inline unsigned siblings_below(tree_shape tree, unsigned below) {
    return tree.of_data ? below : poseidon_path_siblings(below);
}

// Upstream builds the Poseidon trees of 32 and 64 GiB from trees of 4 GiB, and stores them so.
static inline unsigned base_tree_bits(tree_shape tree) {
    enum { BASE_BITS_MAX = 27 };
    return tree.of_data || tree.node_bits < BASE_BITS_MAX ? tree.node_bits : BASE_BITS_MAX;
}

typedef struct {
    scalar leaf, root;
    uint32_t node;
    scalar siblings[SIBLINGS_MAX]; // from the leaf's level up, and from left to right
} merkle_path;

scalar merkle_parent(tree_shape tree, unsigned below, const scalar *children);
// Takes the path's siblings at one level from all the children of their parent.
void merkle_set_siblings(tree_shape tree, merkle_path *path, unsigned below,
                         const scalar *children);

// The hashes last computed at each level of one tree, which paths that meet there share. It starts
// as zeros.
typedef struct {
    struct {
        bool filled;
        scalar children[ARITY_MAX], parent;
    } levels[NODE_BITS_MAX];
} merkle_memo;

// Gives each of up to POSEIDON_BATCH paths in a Poseidon tree a memo of its own hashes, all at
// once.
void merkle_fill_memos(tree_shape tree, merkle_memo *memos, const merkle_path *paths, size_t count);

// The root that the path leads to from `value` at that level.
scalar merkle_climb(tree_shape tree, merkle_memo *memo, const merkle_path *path, unsigned below,
                    scalar value);
