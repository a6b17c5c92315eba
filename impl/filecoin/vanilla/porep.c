// PoRep: at each challenged node, its data, its labels and its parents', and the replica.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/threads.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "filecoin/vanilla/protocol/sealing.h"

// Gives the node, and writes its parents.
static uint32_t challenged_nodes(const vanilla *input, uint32_t parents[PARENTS], size_t index) {
    const porep_contents *porep = &input->porep;
    const sector_graph graph = graph_of(&input->type);
    const uint32_t node =
        porep_challenge(&input->type, &porep->replica_id, &porep->comm_r, &porep->seed, index);
    graph_parents(&graph, parents, node);
    return node;
}

static status check_column(const filecoin_shape *shape, merkle_memo *memo,
                           const column_opening *column, uint32_t node, const char *what,
                           reason *why) {
    if (check_path(replica_tree_of(shape), memo, &column->path, node, what, why) != STATUS_OK)
        return STATUS_INVALID;
    if (column->node != node)
        return FAIL(why, STATUS_INVALID, "the index of %s is %" PRIu64 ", not %" PRIu32, what,
                    column->node, node);
    const scalar hash = poseidon_of_plain(filecoin_hash_of(shape->layers), column->labels);
    if (!scalar_equal(&hash, &column->path.leaf))
        return FAIL(why, STATUS_INVALID, "the labels of %s do not hash to its leaf", what);
    return STATUS_OK;
}

static status check_columns(const filecoin_shape *shape, const porep_opening *opening,
                            uint32_t node, const uint32_t parents[PARENTS], reason *why) {
    merkle_memo memo = {0};
    if (check_column(shape, &memo, &opening->own, node, "the node's column", why) != STATUS_OK)
        return STATUS_INVALID;
    for (unsigned i = 0; i < PARENTS; i++) {
        char what[48];
        snprintf(what, sizeof what, "the column of %s parent %u",
                 i < BASE_PARENTS ? "base" : "expander", i < BASE_PARENTS ? i : i - BASE_PARENTS);
        if (check_column(shape, &memo, &opening->parents[i], parents[i], what, why) != STATUS_OK)
            return STATUS_INVALID;
        if (!scalar_equal(&opening->parents[i].path.root, &opening->own.path.root))
            return FAIL(why, STATUS_INVALID, "the path of %s does not lead to comm_c", what);
    }
    return STATUS_OK;
}

// Upstream's verifier takes a label's inputs on trust, but the circuit takes them from the columns.
static status check_label(const vanilla *input, const porep_opening *opening,
                          const label_opening *claimed, unsigned layer, const char *what,
                          reason *why) {
    const uint32_t node = opening->own.path.node;
    const scalar *columns[PARENTS];
    scalar inputs[LABEL_PARENTS];
    for (unsigned i = 0; i < PARENTS; i++)
        columns[i] = opening->parents[i].labels;
    label_inputs(inputs, columns, layer);
    if (claimed->layer != layer || claimed->node != node)
        return FAIL(why, STATUS_INVALID, "the %s proof of layer %u names another layer or node",
                    what, layer);
    if (memcmp(inputs, claimed->inputs, sizeof inputs) != 0)
        return FAIL(why, STATUS_INVALID,
                    "the %s proof of layer %u has other labels than the parents' columns", what,
                    layer);
    const scalar label = label_of(&input->porep.replica_id, layer, node, inputs);
    if (!scalar_equal(&label, &opening->own.labels[layer - 1]))
        return FAIL(why, STATUS_INVALID, "the label in layer %u is not the hash of its parents'",
                    layer);
    return STATUS_OK;
}

static status check_labels(const vanilla *input, const porep_opening *opening, reason *why) {
    const unsigned layers = input->type.shape.layers;
    for (unsigned layer = 1; layer <= layers; layer++)
        if (check_label(input, opening, &opening->labels[layer - 1], layer, "labeling", why) !=
            STATUS_OK)
            return STATUS_INVALID;
    scalar encoded;
    scalar_add(filecoin_field(), &encoded, &opening->data.leaf, &opening->own.labels[layers - 1]);
    if (!scalar_equal(&encoded, &opening->replica.leaf))
        return FAIL(why, STATUS_INVALID, "the replica's node is not the data plus the last label");
    return check_label(input, opening, &opening->encoding, layers, "encoding", why);
}

static status check_opening(const vanilla *input, size_t index, reason *why) {
    const filecoin_shape *shape = &input->type.shape;
    const porep_opening *opening = &input->porep.openings[index];
    uint32_t parents[PARENTS];
    const uint32_t node = challenged_nodes(input, parents, index);
    if (check_path(data_tree_of(shape), &(merkle_memo){0}, &opening->data, node, "the data", why) !=
            STATUS_OK ||
        check_path(replica_tree_of(shape), &(merkle_memo){0}, &opening->replica, node,
                   "the replica", why) != STATUS_OK ||
        check_columns(shape, opening, node, parents, why) != STATUS_OK)
        return STATUS_INVALID;
    if (!scalar_equal(&opening->data.root, &input->porep.comm_d))
        return FAIL(why, STATUS_INVALID, "the path of the data does not lead to comm_d");
    const scalar comm_r = replica_commitment(&opening->own.path.root, &opening->replica.root);
    if (!scalar_equal(&comm_r, &input->porep.comm_r))
        return FAIL(why, STATUS_INVALID,
                    "comm_r is not the hash of the columns' root and the replica's");
    return check_labels(input, opening, why);
}

static status check_challenge(void *context, size_t index, reason *why) {
    const vanilla *input = context;
    const size_t each = input->type.shape.challenges;
    return blame_challenge(check_opening(input, index, why), input, index / each, index % each,
                           why);
}

static status check(const vanilla *input, reason *why) {
    if (scalar_is_zero(&input->porep.seed))
        return FAIL(why, STATUS_INVALID, "%s is invalid: its seed is all zeros", input->name);
    return threads_try(threads_available(), check_challenge, (void *)input,
                       input->parts * input->type.shape.challenges, why);
}

status porep_check_miner(const vanilla *input, const vanilla_context *context, reason *why) {
    enum { NUMBERS_TRIED = 1 << 22 };
    const porep_contents *porep = &input->porep;
    for (uint64_t i = 0; i < (context->sector_given ? 1 : NUMBERS_TRIED); i++) {
        const scalar id = replica_id_of(&input->type, context->miner_id,
                                        context->sector_given ? context->sector_id : i,
                                        &porep->ticket, &porep->comm_d);
        if (scalar_equal(&id, &porep->replica_id))
            return STATUS_OK;
    }
    if (context->sector_given)
        return FAIL(why, STATUS_INVALID,
                    "%s is not of miner %" PRIu64 "'s sector %" PRIu64
                    ": its replica_id does not follow from them, its ticket and its comm_d",
                    input->name, context->miner_id, context->sector_id);
    return FAIL(why, STATUS_INVALID,
                "%s is not of miner %" PRIu64 ", or its sector's number is %d or more and must be "
                "given with --sector-id",
                input->name, context->miner_id, NUMBERS_TRIED);
}

static scalar *put_opening(scalar *to, const filecoin_shape *shape, const porep_opening *opening) {
    const tree_shape tree = replica_tree_of(shape);
    to = put_values(to, &opening->data.leaf, 1);
    to = put_siblings(to, data_tree_of(shape), &opening->data);
    for (unsigned i = 0; i < PARENTS; i++) {
        to = put_values(to, opening->parents[i].labels, shape->layers);
        to = put_siblings(to, tree, &opening->parents[i].path);
    }
    to = put_siblings(to, tree, &opening->replica);
    return put_siblings(to, tree, &opening->own.path);
}

static scalar *values(const vanilla *input, size_t partition, scalar *to) {
    const filecoin_shape *shape = &input->type.shape;
    const porep_contents *porep = &input->porep;
    const porep_opening *openings = porep->openings + partition * shape->challenges;
    to = put_values(to, (const scalar[]){porep->replica_id, porep->comm_d, porep->comm_r}, 3);
    for (size_t i = 0; i < shape->challenges; i++) {
        uint32_t parents[PARENTS];
        const uint32_t node = challenged_nodes(input, parents, partition * shape->challenges + i);
        for (size_t at = 0; at < PARENTS + 4; at++)
            to = put_number(to, at >= 1 && at <= PARENTS ? parents[at - 1] : node);
    }
    to = put_values(to, (const scalar[]){openings->replica.root, openings->own.path.root}, 2);
    for (size_t i = 0; i < shape->challenges; i++)
        to = put_opening(to, shape, &openings[i]);
    return to;
}

const kind_rules porep_rules = {porep_make, check, values};
