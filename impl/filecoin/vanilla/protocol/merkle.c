#include "filecoin/vanilla/protocol/merkle.h"

#include <string.h>

#include "filecoin/vanilla/protocol/hashes.h"

scalar merkle_parent(tree_shape tree, unsigned below, const scalar *children) {
    if (tree.of_data)
        return cut_to_254_bits(SHA256_OF({children, 2 * sizeof *children}));
    return poseidon_of_plain(filecoin_hash_of(1U << level_bits(tree, below)), children);
}

void merkle_set_siblings(tree_shape tree, merkle_path *path, unsigned below,
                         const scalar *children) {
    const unsigned arity = 1U << level_bits(tree, below), own = (path->node >> below) % arity;
    scalar *sibling = path->siblings + siblings_below(tree, below);
    for (unsigned i = 0; i < arity; i++)
        if (i != own)
            *sibling++ = children[i];
}

static void gather_children(tree_shape tree, scalar *children, const merkle_path *path,
                            unsigned below, scalar value) {
    const unsigned arity = 1U << level_bits(tree, below), own = (path->node >> below) % arity;
    const scalar *sibling = path->siblings + siblings_below(tree, below);
    for (unsigned i = 0; i < arity; i++)
        children[i] = i == own ? value : *sibling++;
}

void merkle_fill_memos(tree_shape tree, merkle_memo *memos, const merkle_path *paths,
                       size_t count) {
    const scalar_field *field = filecoin_field();
    scalar values[POSEIDON_BATCH];
    for (size_t k = 0; k < count; k++)
        values[k] = paths[k].leaf;
    for (unsigned below = 0; below < tree.node_bits; below += level_bits(tree, below)) {
        const unsigned arity = 1U << level_bits(tree, below);
        poseidon_job hashes[POSEIDON_BATCH];
        for (size_t k = 0; k < count; k++) {
            scalar *children = memos[k].levels[below].children;
            gather_children(tree, children, &paths[k], below, values[k]);
            for (unsigned i = 0; i < arity; i++)
                scalar_from_plain(field, &hashes[k].values[i], &children[i]);
            hashes[k].out = &values[k];
        }
        poseidon_batch(filecoin_hash_of(arity), hashes, count, false);
        for (size_t k = 0; k < count; k++) {
            scalar_to_plain(field, &values[k], &values[k]);
            memos[k].levels[below].parent = values[k];
            memos[k].levels[below].filled = true;
        }
    }
}

scalar merkle_climb(tree_shape tree, merkle_memo *memo, const merkle_path *path, unsigned below,
                    scalar value) {
    for (; below < tree.node_bits; below += level_bits(tree, below)) {
        const unsigned arity = 1U << level_bits(tree, below);
        scalar children[ARITY_MAX];
        gather_children(tree, children, path, below, value);
        __auto_type last = &memo->levels[below];
        if (!last->filled || memcmp(last->children, children, arity * sizeof *children) != 0) {
            memcpy(last->children, children, arity * sizeof *children);
            last->parent = merkle_parent(tree, below, children);
            last->filled = true;
        }
        value = last->parent;
    }
    return value;
}
