#include "filecoin/vanilla/contents.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/check.h"
#include "base/numbers.h"
#include "field/scalar_math.h"

static const kind_rules *const rules[PROOF_KINDS] = {[KIND_POREP] = &porep_rules,
                                                     [KIND_WINDOW_POST] = &post_rules,
                                                     [KIND_WINNING_POST] = &post_rules,
                                                     [KIND_SNAP] = &snap_rules};

static vanilla *lay_out(vanilla *draft) {
    const filecoin_shape *shape = &draft->type.shape;
    memory_block *memory = &draft->memory;
    const size_t parts = draft->parts;
    if (shape->kind == KIND_POREP) {
        draft->porep.openings =
            memory_take(memory, parts * shape->challenges, sizeof(porep_opening));
    } else if (shape->kind == KIND_SNAP) {
        snap_opening *openings = memory_take(memory, parts * shape->challenges, sizeof *openings);
        draft->snap.partitions = memory_take(memory, parts, sizeof(snap_partition));
        for (size_t i = 0; i < parts && openings; i++)
            draft->snap.partitions[i].openings = openings + i * shape->challenges;
    } else {
        merkle_path *paths = memory_take(memory, parts * post_paths(shape), sizeof *paths);
        draft->post.sectors = memory_take(memory, parts, sizeof(post_sector));
        for (size_t i = 0; i < parts && paths; i++)
            draft->post.sectors[i].paths = paths + i * post_paths(shape);
    }
    return memory_take_copy(memory, draft, sizeof *draft);
}

status vanilla_open(vanilla **opened, const char *name, const registered_proof *type, size_t parts,
                    const vanilla_context *context, reason *why) {
    vanilla draft = {.type = *type, .parts = parts};
    snprintf(draft.name, sizeof draft.name, "%s", name);
    memcpy(&draft.post.randomness, context->randomness, NODE_BYTES);
    if (type->shape.kind == KIND_WINDOW_POST)
        draft.post.first = context->partition * type->shape.sectors;
    if (is_post(type->shape.kind) && !scalar_is_reduced(filecoin_field(), &draft.post.randomness))
        return FAIL(why, STATUS_BAD_INPUT,
                    "the randomness is not a field element; the network clears the top two bits "
                    "of its last byte");
    lay_out(&draft);
    if (memory_open(&draft.memory, "the vanilla proof", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *opened = lay_out(&draft);
    return STATUS_OK;
}

void vanilla_close(vanilla *input) {
    if (input)
        memory_close(input->memory);
}

status vanilla_keep_if(status outcome, vanilla **opened) {
    if (outcome != STATUS_OK) {
        vanilla_close(*opened);
        *opened = NULL;
    }
    return outcome;
}

status vanilla_make(vanilla **made, const filecoin_shape *shape, const vanilla_context *context,
                    uint64_t seed, reason *why) {
    registered_proof type;
    *made = NULL;
    if (registered_proof_find(&type, shape->kind, shape->size, context->registered_proof, why) !=
        STATUS_OK)
        return STATUS_BAD_INPUT;
    const size_t parts = type.partitions    ? type.partitions
                         : context->sectors ? context->sectors
                                            : shape->sectors;
    status outcome = vanilla_open(made, "the sparse sector", &type, parts, context, why);
    if (outcome == STATUS_OK)
        outcome = rules[shape->kind]->make(*made, context, seed, why);
    return vanilla_keep_if(outcome, made);
}

const filecoin_shape *vanilla_shape(const vanilla *input) {
    return &input->type.shape;
}

size_t vanilla_partitions(const vanilla *input) {
    return divide_up(input->parts, input->type.shape.sectors);
}

const char *vanilla_proof_name(const vanilla *input) {
    return input->type.name;
}

size_t vanilla_part_count(const vanilla *input) {
    return input->parts;
}

uint64_t vanilla_porep_sector(const vanilla *input) {
    return input->porep.sector_id;
}

bool vanilla_porep_is_of(const vanilla *input, uint64_t miner_id) {
    const vanilla_context context = {miner_id, .sector_id = input->porep.sector_id,
                                     .sector_given = true};
    return porep_check_miner(input, &context, &(reason){""}) == STATUS_OK;
}

status vanilla_check(const vanilla *input, reason *why) {
    return rules[input->type.shape.kind]->check(input, why);
}

void vanilla_values(const vanilla *input, size_t partition, scalar *values) {
    CHECK(partition < vanilla_partitions(input));
    scalar *end = rules[input->type.shape.kind]->values(input, partition, put_number(values, 1));
    CHECK(end == values + filecoin_value_count(&input->type.shape));
}

status check_path(tree_shape tree, merkle_memo *memo, const merkle_path *path, uint32_t node,
                  const char *what, reason *why) {
    const scalar root = merkle_climb(tree, memo, path, 0, path->leaf);
    if (!scalar_equal(&root, &path->root))
        return FAIL(why, STATUS_INVALID, "the path of %s does not lead to its root", what);
    if (path->node != node)
        return FAIL(why, STATUS_INVALID, "the path of %s opens node %" PRIu32 ", not node %" PRIu32,
                    what, path->node, node);
    return STATUS_OK;
}

status blame_challenge(status outcome, const vanilla *input, size_t partition, size_t challenge,
                       reason *why) {
    if (outcome == STATUS_OK)
        return outcome;
    const reason cause = *why;
    return FAIL(why, outcome, "%s is invalid: partition %zu, challenge %zu: %s", input->name,
                partition, challenge, cause.text);
}

scalar *put_values(scalar *to, const scalar *plain, size_t count) {
    const scalar_field *field = filecoin_field();
    for (size_t i = 0; i < count; i++)
        scalar_from_plain(field, to++, &plain[i]);
    return to;
}

scalar *put_number(scalar *to, uint64_t number) {
    return put_values(to, &(const scalar){{number}}, 1);
}

scalar *put_siblings(scalar *to, tree_shape tree, const merkle_path *path) {
    return put_values(to, path->siblings, siblings_below(tree, tree.node_bits));
}
