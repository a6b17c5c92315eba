// What a vanilla proof holds, for the code in this folder. It keeps all that a file does, repeats
// included, so that a check can name the one that is wrong. Scalars are plain.
#pragma once

#include "base/memory.h"
#include "filecoin/vanilla/protocol/registry.h"
#include "filecoin/vanilla/sparse_tree.h"
#include "filecoin/vanilla/vanilla.h"

typedef struct {
    uint64_t node;
    scalar labels[LAYERS_MAX];
    merkle_path path;
} column_opening;

typedef struct {
    uint64_t layer, node;
    scalar inputs[LABEL_PARENTS];
} label_opening;

typedef struct {
    merkle_path data, replica;
    column_opening own, parents[PARENTS];
    label_opening labels[LAYERS_MAX], encoding; // the last repeats the last layer's
} porep_opening;

typedef struct {
    scalar comm_r, comm_d, replica_id;
    scalar seed, ticket; // any 32 bytes
    uint64_t sector_id;
    porep_opening *openings; // partition by partition
} porep_contents;

typedef struct {
    uint64_t id;
    scalar comm_r, comm_c, comm_r_last;
    merkle_path *paths; // post_paths of them
} post_sector;

typedef struct {
    scalar randomness;
    size_t first;         // the first sector's position in the whole proof
    post_sector *sectors; // in the order of their numbers, and not padded
} post_contents;

typedef struct {
    merkle_path old_replica, data, new_replica;
} snap_opening;

enum { APEX_LEAVES_MAX = 128 };

typedef struct {
    scalar comm_c, apex[APEX_LEAVES_MAX];
    snap_opening *openings;
} snap_partition;

typedef struct {
    size_t first; // the number of the first partition: 0, unless it is alone
    snap_partition *partitions;
} snap_contents;

struct vanilla {
    char name[512]; // for messages
    registered_proof type;
    size_t parts; // a PoSt's sectors, or else the partitions
    porep_contents porep;
    post_contents post;
    snap_contents snap;
    memory_block memory;
};

static inline bool is_post(proof_kind kind) {
    return kind == KIND_WINDOW_POST || kind == KIND_WINNING_POST;
}

static inline size_t post_paths(const filecoin_shape *shape) {
    return shape->kind == KIND_WINNING_POST ? shape->sectors : shape->challenges;
}

// With room for that many parts, all zeros, and a PoSt's randomness.
status vanilla_open(vanilla **opened, const char *name, const registered_proof *type, size_t parts,
                    const vanilla_context *context, reason *why);
// Closes it and leaves NULL, unless the outcome is STATUS_OK. Gives the outcome.
status vanilla_keep_if(status outcome, vanilla **opened);

// Gives STATUS_INVALID unless the path opens that node and leads to its own root. `what` is such as
// "the data".
status check_path(tree_shape tree, merkle_memo *memo, const merkle_path *path, uint32_t node,
                  const char *what, reason *why);
// Puts the file's name and the place before the reason of an outcome that is not STATUS_OK.
status blame_challenge(status outcome, const vanilla *input, size_t partition, size_t challenge,
                       reason *why);

// These write in Montgomery form, and give the end.
scalar *put_values(scalar *to, const scalar *plain, size_t count);
scalar *put_number(scalar *to, uint64_t number);
scalar *put_siblings(scalar *to, tree_shape tree, const merkle_path *path);

typedef struct {
    // Fills one that vanilla_open made.
    status (*make)(vanilla *made, const vanilla_context *context, uint64_t seed, reason *why);
    status (*check)(const vanilla *input, reason *why);
    // Writes those after the constant, and gives their end.
    scalar *(*values)(const vanilla *input, size_t partition, scalar *to);
} kind_rules;

extern const kind_rules porep_rules, post_rules, snap_rules;

status post_sparse_replicas(sparse_tree *replicas, const vanilla *made, uint64_t seed, reason *why);
status porep_make(vanilla *made, const vanilla_context *context, uint64_t seed, reason *why);
// Without a sector's number, it tries the low ones.
status porep_check_miner(const vanilla *input, const vanilla_context *context, reason *why);
