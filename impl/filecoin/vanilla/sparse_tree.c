#include "filecoin/vanilla/sparse_tree.h"

#include <stdlib.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "filecoin/vanilla/protocol/hashes.h"

static const size_t NOT_STORED = SIZE_MAX;

scalar random_node(uint64_t seed, uint64_t index) {
    rng generator = rng_stream(seed, index);
    scalar value;
    for (size_t limb = 0; limb < SCALAR_LIMBS; limb++)
        value.limbs[limb] = rng_next(&generator);
    return cut_to_254_bits(value);
}

static uint64_t nodes_at(const sparse_tree *tree, unsigned below) {
    return tree->repeats.trees << (tree->shape.node_bits - below);
}

static uint64_t nodes_in_region(const sparse_tree *tree, unsigned below) {
    const unsigned bits = tree->repeats.region_bits;
    return bits ? (uint64_t)1 << excess_over(bits, below) : nodes_at(tree, below);
}

static size_t slots_in_region(const sparse_tree *tree, unsigned below) {
    return min_size(tree->repeats.period, nodes_in_region(tree, below));
}

static int compare_nodes(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static size_t slot_of(const sparse_tree *tree, unsigned below, uint64_t index) {
    if (tree->repeats.period) {
        const uint64_t region = nodes_in_region(tree, below);
        return index / region * slots_in_region(tree, below) +
               index % region % tree->repeats.period;
    }
    const uint32_t *nodes = tree->levels[below].nodes;
    const uint32_t *found = bsearch(&(uint32_t){(uint32_t)index}, nodes, tree->levels[below].slots,
                                    sizeof *nodes, compare_nodes);
    return found ? (size_t)(found - nodes) : NOT_STORED;
}

static uint64_t index_at(const sparse_tree *tree, unsigned below, size_t slot) {
    if (!tree->repeats.period)
        return tree->levels[below].nodes[slot];
    const size_t slots = slots_in_region(tree, below);
    return slot / slots * nodes_in_region(tree, below) + slot % slots;
}

// Counts the distinct ancestors of sorted leaves, and lists them unless `ancestors` is NULL.
static size_t list_ancestors(uint32_t *ancestors, const uint32_t *leaves, size_t count,
                             unsigned below) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && leaves[i] >> below == leaves[i - 1] >> below)
            continue;
        if (ancestors)
            ancestors[found] = leaves[i] >> below;
        found++;
    }
    return found;
}

static void lay_out(sparse_tree *tree, const uint32_t *nodes, size_t count) {
    for (unsigned below = 0; below <= tree->shape.node_bits;
         below += level_bits(tree->shape, below)) {
        __auto_type level = &tree->levels[below];
        level->slots = tree->repeats.period ? nodes_at(tree, below) / nodes_in_region(tree, below) *
                                                  slots_in_region(tree, below)
                                            : list_ancestors(NULL, nodes, count, below);
        level->values = memory_take(&tree->memory, level->slots, sizeof *level->values);
        level->nodes = memory_take(&tree->memory, count ? level->slots : 0, sizeof *level->nodes);
        list_ancestors(level->nodes, nodes, count, below);
    }
    tree->leaves = tree->levels[0].values;
    tree->leaf_slots = tree->levels[0].slots;
}

static status allocate(sparse_tree *tree, const uint32_t *nodes, size_t count, reason *why) {
    lay_out(tree, nodes, count);
    if (memory_open(&tree->memory, "a sparse sector", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(tree, nodes, count);
    return STATUS_OK;
}

status sparse_tree_repeating(sparse_tree *tree, tree_shape shape, repetition repeats, uint64_t seed,
                             reason *why) {
    CHECK(repeats.period % 2 == 1 && repeats.trees > 0);
    *tree = (sparse_tree){shape, repeats};
    if (allocate(tree, NULL, 0, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    for (size_t slot = 0; slot < tree->leaf_slots; slot++)
        tree->leaves[slot] = random_node(seed, slot);
    return STATUS_OK;
}

status sparse_tree_scattered(sparse_tree *tree, tree_shape shape, uint32_t *nodes, size_t count,
                             uint64_t seed, reason *why) {
    *tree = (sparse_tree){shape, .seed = seed};
    qsort(nodes, count, sizeof *nodes, compare_nodes);
    return allocate(tree, nodes, count, why);
}

void sparse_tree_close(sparse_tree *tree) {
    memory_close(tree->memory);
}

uint64_t sparse_tree_leaf_at(const sparse_tree *tree, size_t slot) {
    return index_at(tree, 0, slot);
}

size_t sparse_tree_slot_of(const sparse_tree *tree, uint64_t leaf) {
    const size_t slot = slot_of(tree, 0, leaf);
    CHECK(slot != NOT_STORED);
    return slot;
}

scalar sparse_tree_node(const sparse_tree *tree, unsigned below, uint64_t index) {
    const size_t slot = slot_of(tree, below, index);
    return slot == NOT_STORED ? random_node(tree->seed, (uint64_t)below << 32 | index)
                              : tree->levels[below].values[slot];
}

static void get_children(const sparse_tree *tree, scalar *children, unsigned below,
                         uint64_t parent) {
    const unsigned bits = level_bits(tree->shape, below);
    for (unsigned i = 0; i < 1U << bits; i++)
        children[i] = sparse_tree_node(tree, below, parent << bits | i);
}

typedef struct {
    sparse_tree *tree;
    unsigned below, above;
} hashing;

static void hash_slots(void *context, size_t first, size_t end) {
    const hashing *work = context;
    for (size_t slot = first; slot < end; slot++) {
        scalar children[ARITY_MAX];
        get_children(work->tree, children, work->below, index_at(work->tree, work->above, slot));
        work->tree->levels[work->above].values[slot] =
            merkle_parent(work->tree->shape, work->below, children);
    }
}

void sparse_tree_hash(sparse_tree *tree) {
    enum { SHA256_SHARE = 4096, POSEIDON_SHARE = 16 };
    for (hashing work = {tree}; work.below < tree->shape.node_bits; work.below = work.above) {
        work.above = work.below + level_bits(tree->shape, work.below);
        threads_share(threads_available(), hash_slots, &work, tree->levels[work.above].slots,
                      tree->shape.of_data ? SHA256_SHARE : POSEIDON_SHARE);
    }
}

void sparse_tree_open_path(const sparse_tree *tree, merkle_path *path, uint64_t leaf) {
    const tree_shape shape = tree->shape;
    path->node = (uint32_t)(leaf % ((uint64_t)1 << shape.node_bits));
    path->leaf = tree->leaves[sparse_tree_slot_of(tree, leaf)];
    path->root = sparse_tree_node(tree, shape.node_bits, leaf >> shape.node_bits);
    for (unsigned below = 0; below < shape.node_bits; below += level_bits(shape, below)) {
        scalar children[ARITY_MAX];
        get_children(tree, children, below, leaf >> below >> level_bits(shape, below));
        merkle_set_siblings(shape, path, below, children);
    }
}
