// WindowPoSt and WinningPoSt: paths in sectors' replicas.
#include <inttypes.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/threads.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"

static uint32_t challenged_node(const vanilla *input, size_t position, size_t index) {
    return post_challenge(&input->type, &input->post.randomness, input->post.sectors[position].id,
                          input->post.first + position, index);
}

// The replicas are cut from one repeating row of leaves. A period of no less than their number
// makes them all differ, at one hash a level for each.
status post_sparse_replicas(sparse_tree *replicas, const vanilla *made, uint64_t seed,
                            reason *why) {
    enum { PERIOD_MIN = 67 };
    const repetition repeats = {made->parts, max_size(made->parts, PERIOD_MIN) | 1};
    if (sparse_tree_repeating(replicas, replica_tree_of(&made->type.shape), repeats,
                              rng_next(&(rng){seed}), why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    sparse_tree_hash(replicas);
    return STATUS_OK;
}

static status make(vanilla *made, const vanilla_context *context, uint64_t seed, reason *why) {
    const filecoin_shape *shape = &made->type.shape;
    rng seeds = {seed};
    sparse_tree replicas;
    if (post_sparse_replicas(&replicas, made, seed, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    rng_next(&seeds); // the replicas took the first
    for (size_t position = 0; position < made->parts; position++) {
        post_sector *sector = &made->post.sectors[position];
        sector->id = vanilla_sector_id(context) + position;
        sector->comm_c = random_node(rng_next(&seeds), 0);
        sector->comm_r_last = sparse_tree_node(&replicas, shape->node_bits, position);
        sector->comm_r = replica_commitment(&sector->comm_c, &sector->comm_r_last);
        for (size_t i = 0; i < post_paths(shape); i++)
            sparse_tree_open_path(&replicas, &sector->paths[i],
                                  position << shape->node_bits |
                                      challenged_node(made, position, i));
    }
    sparse_tree_close(&replicas);
    return STATUS_OK;
}

static status check_challenge(const vanilla *input, merkle_memo *memo, size_t position,
                              size_t index, reason *why) {
    const post_sector *sector = &input->post.sectors[position];
    const merkle_path *path = &sector->paths[index];
    char what[32];
    snprintf(what, sizeof what, "sector %" PRIu64, sector->id);
    if (check_path(replica_tree_of(&input->type.shape), memo, path, path->node, what, why) !=
        STATUS_OK)
        return STATUS_INVALID;
    const uint32_t node = challenged_node(input, position, index);
    if (path->node != node)
        return FAIL(why, STATUS_INVALID,
                    "the path of %s opens node %" PRIu32 ", not node %" PRIu32
                    "; was it made with other randomness, or for another proof type than %s?",
                    what, path->node, node, input->type.name);
    if (!scalar_equal(&path->root, &sector->comm_r_last))
        return FAIL(why, STATUS_INVALID, "the path of %s does not lead to comm_r_last", what);
    if (index > 0)
        return STATUS_OK;
    const scalar comm_r = replica_commitment(&sector->comm_c, &sector->comm_r_last);
    if (!scalar_equal(&comm_r, &sector->comm_r))
        return FAIL(why, STATUS_INVALID, "comm_r of %s is not the hash of comm_c and comm_r_last",
                    what);
    return STATUS_OK;
}

static status check_sector(void *context, size_t position, reason *why) {
    const vanilla *input = context;
    const filecoin_shape *shape = &input->type.shape;
    merkle_memo memos[POSEIDON_BATCH];
    status outcome = STATUS_OK;
    for (size_t i = 0; i < post_paths(shape) && outcome == STATUS_OK; i++) {
        if (i % POSEIDON_BATCH == 0)
            merkle_fill_memos(replica_tree_of(shape), memos,
                              input->post.sectors[position].paths + i,
                              min_size(post_paths(shape) - i, POSEIDON_BATCH));
        outcome =
            blame_challenge(check_challenge(input, &memos[i % POSEIDON_BATCH], position, i, why),
                            input, position / shape->sectors, i, why);
    }
    return outcome;
}

static status check(const vanilla *input, reason *why) {
    return threads_try(threads_available(), check_sector, (void *)input, input->parts, why);
}

// A WindowPoSt's last sector fills its partition. A WinningPoSt's one sector comes once for each of
// its challenges.
static scalar *values(const vanilla *input, size_t partition, scalar *to) {
    const filecoin_shape *shape = &input->type.shape;
    scalar *private = to - 1 + filecoin_input_count(shape);
    for (size_t slot = 0; slot < shape->sectors; slot++) {
        const size_t position = min_size(partition * shape->sectors + slot, input->parts - 1);
        const size_t first = shape->kind == KIND_WINNING_POST ? slot : 0;
        const post_sector *sector = &input->post.sectors[position];
        to = put_values(to, &sector->comm_r, 1);
        private = put_values(private, (const scalar[]){sector->comm_r_last, sector->comm_c}, 2);
        for (size_t i = first; i < first + shape->challenges; i++) {
            to = put_number(to, challenged_node(input, position, i));
            private = put_values(private, &sector->paths[i].leaf, 1);
            private = put_siblings(private, replica_tree_of(shape), &sector->paths[i]);
        }
    }
    return private;
}

const kind_rules post_rules = {make, check, values};
