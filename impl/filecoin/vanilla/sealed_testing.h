// A sealed sector's files, for tests and fuzzers. They have holes but for what a PoSt reads, so
// that one of 64 GiB takes little room.
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/check.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/sparse_tree.h"

static inline int open_with_holes(const char *folder, const char *name, size_t nodes) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    CHECK(descriptor >= 0 && ftruncate(descriptor, (off_t)(nodes * NODE_BYTES)) == 0);
    return descriptor;
}

// The aligned run of `count` nodes around one, where the file has the level's `first` at `start`.
static inline void write_around(int descriptor, const sparse_tree *tree, unsigned below,
                                size_t index, size_t count, size_t first, size_t start) {
    for (size_t i = index - index % count; i < index - index % count + count; i++) {
        const scalar value = sparse_tree_node(tree, below, i);
        CHECK(pwrite(descriptor, &value, NODE_BYTES, (off_t)((start + i - first) * NODE_BYTES)) ==
              NODE_BYTES);
    }
}

static inline void write_tree_file(const char *folder, const sparse_tree *tree, unsigned lowest,
                                   size_t node) {
    const unsigned base = base_tree_bits(tree->shape);
    const size_t number = node >> base;
    char name[64] = "sc-02-data-tree-r-last.dat";
    if (base < tree->shape.node_bits)
        snprintf(name, sizeof name, "sc-02-data-tree-r-last-%zu.dat", number);
    int descriptor = open_with_holes(folder, name, (((size_t)8 << (base - lowest)) - 1) / 7);
    for (size_t below = lowest, start = 0; below <= base; below += 3) {
        write_around(descriptor, tree, (unsigned)below, node >> below, below < base ? 8 : 1,
                     number << (base - below), start);
        start += (size_t)1 << (base - below);
    }
    close(descriptor);
}

// Writes `sealed` and the cache's files, from which `wanted` must come. That is a PoSt of one
// sector, from vanilla_make with that seed. `lowest` is the first level that is not discarded.
static inline void write_sealed_sector(const char *folder, const vanilla *wanted, uint64_t seed,
                                       unsigned lowest) {
    const tree_shape shape = replica_tree_of(&wanted->type.shape);
    const post_sector *sector = wanted->post.sectors;
    const scalar p_aux[] = {sector->comm_c, sector->comm_r_last};
    sparse_tree tree;
    reason why;
    CHECK(post_sparse_replicas(&tree, wanted, seed, &why) == STATUS_OK);
    int descriptor = open_with_holes(folder, "p_aux", 0);
    CHECK(write(descriptor, p_aux, sizeof p_aux) == sizeof p_aux);
    close(descriptor);
    for (size_t node = 0; node >> shape.node_bits == 0; node += (size_t)1 << base_tree_bits(shape))
        write_tree_file(folder, &tree, lowest, node);
    descriptor = open_with_holes(folder, "sealed", (size_t)1 << shape.node_bits);
    for (size_t i = 0; i < post_paths(&wanted->type.shape); i++) {
        write_tree_file(folder, &tree, lowest, sector->paths[i].node);
        write_around(descriptor, &tree, 0, sector->paths[i].node, (size_t)1 << lowest, 0, 0);
    }
    close(descriptor);
    sparse_tree_close(&tree);
}
