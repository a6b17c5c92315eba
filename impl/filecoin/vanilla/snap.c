// SnapDeals: at each challenged node, the old replica, the new data and the new replica.
#include <string.h>

#include "base/threads.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "filecoin/vanilla/sparse_tree.h"

typedef struct {
    scalar comm_r_old, comm_d_new, comm_r_new;
} commitments;

// Upstream's files do not hold them, so they are those of the first paths.
static commitments commitments_of(const vanilla *input) {
    const snap_partition *first = input->snap.partitions;
    return (commitments){replica_commitment(&first->comm_c, &first->openings->old_replica.root),
                         first->openings->data.root,
                         replica_commitment(&first->comm_c, &first->openings->new_replica.root)};
}

void vanilla_snap_commitments(const vanilla *input, uint8_t bytes[SNAP_COMMITMENTS][NODE_BYTES]) {
    const commitments all = commitments_of(input);
    memcpy(bytes[COMM_R_OLD], &all.comm_r_old, NODE_BYTES);
    memcpy(bytes[COMM_D_NEW], &all.comm_d_new, NODE_BYTES);
    memcpy(bytes[COMM_R_NEW], &all.comm_r_new, NODE_BYTES);
}

static unsigned below_apex(const filecoin_shape *shape) {
    return shape->node_bits - shape->partition_bits - shape->apex_bits;
}

typedef struct {
    sparse_tree old_replica, data, new_replica;
} update_trees;

static void fill(vanilla *made, update_trees *trees, scalar comm_c) {
    const filecoin_shape *shape = &made->type.shape;
    sparse_tree_hash(&trees->old_replica);
    sparse_tree_hash(&trees->data);
    const scalar old_root = sparse_tree_root(&trees->old_replica);
    const scalar comm_r_old = replica_commitment(&comm_c, &old_root);
    const scalar comm_d_new = sparse_tree_root(&trees->data);
    for (size_t slot = 0; slot < trees->new_replica.leaf_slots; slot++) {
        const uint32_t node = (uint32_t)sparse_tree_leaf_at(&trees->new_replica, slot);
        const scalar old_leaf = sparse_tree_node(&trees->old_replica, 0, node);
        const scalar data_leaf = sparse_tree_node(&trees->data, 0, node);
        trees->new_replica.leaves[slot] =
            snap_encode(shape, &comm_d_new, &comm_r_old, node, &old_leaf, &data_leaf);
    }
    sparse_tree_hash(&trees->new_replica);
    const scalar new_root = sparse_tree_root(&trees->new_replica);
    const scalar comm_r_new = replica_commitment(&comm_c, &new_root);

    for (size_t k = 0; k < made->parts; k++) {
        snap_partition *partition = &made->snap.partitions[k];
        partition->comm_c = comm_c;
        for (size_t i = 0; i < (size_t)1 << shape->apex_bits; i++)
            partition->apex[i] =
                sparse_tree_node(&trees->data, below_apex(shape), k << shape->apex_bits | i);
        for (size_t i = 0; i < shape->challenges; i++) {
            snap_opening *opening = &partition->openings[i];
            const uint32_t node = snap_challenge(shape, &comm_r_new, k, i);
            sparse_tree_open_path(&trees->old_replica, &opening->old_replica, node);
            sparse_tree_open_path(&trees->data, &opening->data, node);
            sparse_tree_open_path(&trees->new_replica, &opening->new_replica, node);
        }
    }
}

// The challenges depend on the new commitment, so any path may be opened. The new replica repeats
// only among nodes that share their factor, and each of those 1,024 regions costs a period of
// hashes at each level.
static status make(vanilla *made, const vanilla_context *context, uint64_t seed, reason *why) {
    enum { SHORT_PERIOD = 5, WHOLE_2KIB = 65 };
    const filecoin_shape *shape = &made->type.shape;
    const repetition throughout = {1, shape->size == SECTOR_2KIB ? WHOLE_2KIB : SHORT_PERIOD};
    const repetition by_factor = {1, throughout.period, shape->node_bits - snap_high_bits(shape)};
    rng seeds = {seed};
    update_trees trees = {0};
    (void)context;
    status outcome = sparse_tree_repeating(&trees.old_replica, replica_tree_of(shape), throughout,
                                           rng_next(&seeds), why);
    if (outcome == STATUS_OK)
        outcome = sparse_tree_repeating(&trees.data, data_tree_of(shape), throughout,
                                        rng_next(&seeds), why);
    if (outcome == STATUS_OK)
        outcome =
            sparse_tree_repeating(&trees.new_replica, replica_tree_of(shape), by_factor, 0, why);
    if (outcome == STATUS_OK)
        fill(made, &trees, random_node(rng_next(&seeds), 0));
    sparse_tree_close(&trees.new_replica);
    sparse_tree_close(&trees.data);
    sparse_tree_close(&trees.old_replica);
    return outcome;
}

// The circuit climbs from the apex leaves by the top of the partition's first data path.
static status check_apex(const filecoin_shape *shape, const snap_partition *partition,
                         reason *why) {
    const tree_shape tree = data_tree_of(shape);
    const merkle_path *path = &partition->openings->data;
    scalar row[APEX_LEAVES_MAX];
    memcpy(row, partition->apex, sizeof row);
    for (unsigned height = 0; height < shape->apex_bits; height++)
        for (size_t i = 0; i < (size_t)1 << (shape->apex_bits - height - 1); i++)
            row[i] = merkle_parent(tree, below_apex(shape) + height, &row[2 * i]);
    const scalar root =
        merkle_climb(tree, &(merkle_memo){0}, path, shape->node_bits - shape->partition_bits, *row);
    if (!scalar_equal(&root, &path->root))
        return FAIL(why, STATUS_INVALID, "the apex leaves do not lead to comm_d_new");
    return STATUS_OK;
}

static status check_opening(const vanilla *input, const commitments *public, size_t part,
                            size_t index, reason *why) {
    const filecoin_shape *shape = &input->type.shape;
    const snap_partition *first = input->snap.partitions, *partition = first + part;
    const snap_opening *opening = &partition->openings[index];
    const struct {
        const char *what;
        tree_shape tree;
        const merkle_path *path, *first;
    } paths[] = {
        {"the new replica", replica_tree_of(shape), &opening->new_replica,
         &first->openings->new_replica},
        {"the old replica", replica_tree_of(shape), &opening->old_replica,
         &first->openings->old_replica},
        {"the data", data_tree_of(shape), &opening->data, &first->openings->data},
    };
    const uint32_t node =
        snap_challenge(shape, &public->comm_r_new, input->snap.first + part, index);
    if (!scalar_equal(&partition->comm_c, &first->comm_c))
        return FAIL(why, STATUS_INVALID, "comm_c is not the first partition's");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (check_path(paths[i].tree, &(merkle_memo){0}, paths[i].path, node, paths[i].what, why) !=
            STATUS_OK)
            return STATUS_INVALID;
        if (!scalar_equal(&paths[i].path->root, &paths[i].first->root))
            return FAIL(why, STATUS_INVALID, "the path of %s has another root than the first",
                        paths[i].what);
    }
    const scalar encoded = snap_encode(shape, &public->comm_d_new, &public->comm_r_old, node,
                                       &opening->old_replica.leaf, &opening->data.leaf);
    if (!scalar_equal(&encoded, &opening->new_replica.leaf))
        return FAIL(why, STATUS_INVALID,
                    "the new replica's node does not encode the data into the old one");
    return index == 0 ? check_apex(shape, partition, why) : STATUS_OK;
}

typedef struct {
    const vanilla *input;
    commitments public;
} checking;

static status check_challenge(void *context, size_t index, reason *why) {
    const checking *work = context;
    const size_t each = work->input->type.shape.challenges;
    return blame_challenge(
        check_opening(work->input, &work->public, index / each, index % each, why), work->input,
        work->input->snap.first + index / each, index % each, why);
}

static status check(const vanilla *input, reason *why) {
    return threads_try(threads_available(), check_challenge,
                       &(checking){input, commitments_of(input)},
                       input->parts * input->type.shape.challenges, why);
}

static scalar *values(const vanilla *input, size_t part, scalar *to) {
    const filecoin_shape *shape = &input->type.shape;
    const snap_partition *partition = &input->snap.partitions[part];
    const snap_opening *openings = partition->openings;
    const commitments public = commitments_of(input);
    unsigned choice = 0;
    while (shape->high_bits[choice] != snap_high_bits(shape))
        choice++;
    to = put_number(to, (input->snap.first + part) | (size_t)1 << choice << shape->partition_bits);
    const scalar roots[] = {public.comm_r_old,          public.comm_d_new,
                            public.comm_r_new,          partition->comm_c,
                            openings->old_replica.root, openings->new_replica.root};
    to = put_values(to, roots, COUNT_OF(roots));
    to = put_values(to, partition->apex, (size_t)1 << shape->apex_bits);
    to = put_values(to, openings->data.siblings + shape->node_bits - shape->partition_bits,
                    shape->partition_bits);
    for (const snap_opening *opening = openings; opening < openings + shape->challenges;
         opening++) {
        to = put_values(to, (const scalar[]){opening->old_replica.leaf, opening->data.leaf}, 2);
        to = put_siblings(to, replica_tree_of(shape), &opening->old_replica);
        to = put_siblings(to, replica_tree_of(shape), &opening->new_replica);
        to = put_values(to, opening->data.siblings, below_apex(shape));
    }
    return to;
}

const kind_rules snap_rules = {make, check, values};
