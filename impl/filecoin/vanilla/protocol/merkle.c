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

scalar merkle_climb(tree_shape tree, merkle_memo *memo, const merkle_path *path, unsigned below,
                    scalar value) {
    const scalar *sibling = path->siblings + siblings_below(tree, below);
    for (; below < tree.node_bits; below += level_bits(tree, below)) {
        const unsigned arity = 1U << level_bits(tree, below), own = (path->node >> below) % arity;
        scalar children[ARITY_MAX];
        for (unsigned i = 0; i < arity; i++)
            children[i] = i == own ? value : *sibling++;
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
