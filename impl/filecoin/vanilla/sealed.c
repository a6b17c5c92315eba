// A PoSt's vanilla proof from the files of a real sector.
//
// p_aux holds comm_c and comm_r_last. The replica is the tree's leaves. Each base tree has a
// tree-r-last file of its upper levels, from the lowest to its root; the levels between were
// discarded, and are hashed again around each challenge.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/threads.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"

enum { BASE_TREES_MAX = 16, LEVEL_BITS = 3 };

static status size_of_file(size_t *bytes, const char *path, reason *why) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: it is not a regular file", path);
    *bytes = (size_t)facts.st_size;
    return STATUS_OK;
}

// The files are not mapped: a sector is often on a network's disk, whose errors would be signals.
static status read_nodes(scalar *nodes, size_t count, const char *path, size_t first, reason *why) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = descriptor < 0
                      ? -1
                      : pread(descriptor, nodes, count * NODE_BYTES, (off_t)(first * NODE_BYTES));
    const int error = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (got != (ssize_t)(count * NODE_BYTES))
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path,
                    got < 0 ? strerror(error) : "it is cut short");
    for (size_t i = 0; i < count; i++)
        if (!scalar_is_reduced(filecoin_field(), &nodes[i]))
            return FAIL(why, STATUS_BAD_INPUT, "%s is damaged: its node %zu is not a field element",
                        path, first + i);
    return STATUS_OK;
}

typedef struct {
    char path[PATH_MAX];
    unsigned lowest; // the first level that it holds
} tree_file;

typedef struct {
    vanilla *made;
    const char *sealed;
    tree_shape tree;
    tree_file files[BASE_TREES_MAX];
    scalar roots[BASE_TREES_MAX];
} sector_files;

// The file's size tells how many levels were discarded.
static status open_tree_file(sector_files *sector, const char *cache, unsigned number,
                             reason *why) {
    enum { DISCARDED_BITS_MAX = 18 };
    const unsigned base_bits = base_tree_bits(sector->tree);
    tree_file *file = &sector->files[number];
    char ending[16] = "";
    size_t bytes, nodes = 0;
    if (base_bits < sector->tree.node_bits)
        snprintf(ending, sizeof ending, "-%u", number);
    snprintf(file->path, sizeof file->path, "%s/sc-02-data-tree-r-last%s.dat", cache, ending);
    if (size_of_file(&bytes, file->path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    for (file->lowest = base_bits; file->lowest > 0; file->lowest -= LEVEL_BITS) {
        nodes += (size_t)1 << (base_bits - file->lowest);
        if (nodes * NODE_BYTES == bytes && file->lowest <= DISCARDED_BITS_MAX)
            return read_nodes(&sector->roots[number], 1, file->path, nodes - 1, why);
    }
    return FAIL(why, STATUS_BAD_INPUT,
                "%s is cut short or of another sector: %zu bytes are not the top of a tree of %s",
                file->path, bytes, sector_size_names[sector->made->type.shape.size]);
}

// Takes the path's siblings from one level up to another. `row` is all that lies under the node at
// the upper one, and ends with that node first.
static void open_within(tree_shape tree, merkle_path *path, scalar *row, unsigned below,
                        unsigned above) {
    for (; below < above; below += level_bits(tree, below)) {
        const unsigned bits = level_bits(tree, below);
        const size_t count = (size_t)1 << (above - below), own = (path->node >> below) % count;
        merkle_set_siblings(tree, path, below, row + (own >> bits << bits));
        for (size_t i = 0; i < count >> bits; i++)
            row[i] = merkle_parent(tree, below, row + (i << bits));
    }
}

static status open_discarded(const sector_files *sector, merkle_path *path, unsigned lowest,
                             reason *why) {
    const size_t count = (size_t)1 << lowest;
    scalar *row;
    if (memory_allocate((void **)&row, count * sizeof *row, "a tree's lowest levels", why) !=
        STATUS_OK)
        return STATUS_NO_MEMORY;
    status outcome = read_nodes(row, count, sector->sealed, path->node / count * count, why);
    if (outcome == STATUS_OK) {
        path->leaf = row[path->node % count];
        open_within(sector->tree, path, row, 0, lowest);
    }
    free(row);
    return outcome;
}

static status open_path(void *context, size_t index, reason *why) {
    const sector_files *sector = context;
    const post_contents *post = &sector->made->post;
    const unsigned base_bits = base_tree_bits(sector->tree);
    merkle_path *path = &post->sectors->paths[index];
    path->node =
        post_challenge(&sector->made->type, &post->randomness, post->sectors->id, 0, index);
    path->root = post->sectors->comm_r_last;
    const tree_file *file = &sector->files[path->node >> base_bits];
    scalar row[BASE_TREES_MAX];
    size_t level_start = 0;
    for (unsigned below = file->lowest; below < base_bits; below += LEVEL_BITS) {
        const size_t count = (size_t)1 << (base_bits - below), own = (path->node >> below) % count;
        if (read_nodes(row, ARITY_MAX, file->path, level_start + own - own % ARITY_MAX, why) !=
            STATUS_OK)
            return STATUS_BAD_INPUT;
        merkle_set_siblings(sector->tree, path, below, row);
        level_start += count;
    }
    memcpy(row, sector->roots, sizeof row);
    open_within(sector->tree, path, row, base_bits, sector->tree.node_bits);
    return open_discarded(sector, path, file->lowest, why);
}

static status read_commitments(post_sector *into, const sealed_sector *given, reason *why) {
    char path[PATH_MAX];
    scalar both[2];
    size_t bytes;
    snprintf(path, sizeof path, "%s/p_aux", given->cache);
    if (size_of_file(&bytes, path, why) != STATUS_OK ||
        read_nodes(both, COUNT_OF(both), path, 0, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    into->comm_c = both[0];
    into->comm_r_last = both[1];
    into->comm_r = replica_commitment(&into->comm_c, &into->comm_r_last);
    if (given->comm_r && memcmp(given->comm_r, &into->comm_r, NODE_BYTES) != 0)
        return FAIL(why, STATUS_INVALID, "%s is of another sector than the comm_r that was given",
                    path);
    return STATUS_OK;
}

static status fill(vanilla *made, const sealed_sector *given, reason *why) {
    sector_files sector = {made, given->sealed, replica_tree_of(&made->type.shape)};
    const unsigned trees = 1U << (sector.tree.node_bits - base_tree_bits(sector.tree));
    status outcome = read_commitments(made->post.sectors, given, why);
    for (unsigned i = 0; i < trees && outcome == STATUS_OK; i++)
        outcome = open_tree_file(&sector, given->cache, i, why);
    if (outcome == STATUS_OK)
        outcome = threads_try(threads_available(), open_path, &sector,
                              post_paths(&made->type.shape), why);
    return outcome == STATUS_OK ? vanilla_check(made, why) : outcome;
}

status vanilla_from_sealed(vanilla **made, proof_kind kind, const sealed_sector *sector,
                           const vanilla_context *context, reason *why) {
    size_t bytes;
    sector_size size = 0;
    registered_proof type;
    *made = NULL;
    if (!is_post(kind))
        return FAIL(why, STATUS_BAD_INPUT,
                    "only window-post and winning-post can be made from a sealed sector");
    if (size_of_file(&bytes, sector->sealed, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    while (size < SECTOR_SIZES &&
           (size_t)NODE_BYTES << filecoin_shape_of(kind, size).node_bits != bytes)
        size++;
    if (size == SECTOR_SIZES)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is cut short or not a sealed sector: %zu bytes are no sector's size",
                    sector->sealed, bytes);
    status outcome = registered_proof_find(&type, kind, size, context->registered_proof, why);
    if (outcome == STATUS_OK)
        outcome = vanilla_open(made, sector->sealed, &type, 1, context, why);
    if (outcome != STATUS_OK)
        return outcome;
    (*made)->post.sectors->id = vanilla_sector_id(context);
    return vanilla_keep_if(fill(*made, sector, why), made);
}
