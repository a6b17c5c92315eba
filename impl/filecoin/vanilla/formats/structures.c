#include "filecoin/vanilla/formats/structures.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"

static void code_elements(codec *io, scalar *elements, size_t count) {
    for (size_t i = 0; codec_item(io, i, count); i++)
        codec_element(io, &elements[i]);
}

static void code_level(codec *io, tree_shape tree, merkle_path *path, unsigned below) {
    const uint64_t arity = (uint64_t)1 << level_bits(tree, below);
    uint64_t own = (path->node >> below) % arity;
    FOR_FIELDS (io, fields, "hashes", "index")
        if (fields.field == 0)
            code_elements(io, path->siblings + siblings_below(tree, below), arity - 1);
        else
            codec_number(io, &own, 8);
    if (own >= arity)
        codec_refuse(io, "a path has the index %" PRIu64 " among %" PRIu64 " nodes", own, arity);
    else
        path->node |= (uint32_t)own << below;
}

// The levels are all of one arity.
static void code_levels(codec *io, tree_shape tree, merkle_path *path, unsigned below,
                        size_t count) {
    FOR_FIELDS (io, fields, "path")
        for (unsigned i = 0; codec_item(io, i, count); i++)
            code_level(io, tree, path, below + i * level_bits(tree, below));
}

// How many levels stand above the base trees, which is the number of the path's variant.
static unsigned levels_above_base(tree_shape tree) {
    return (unsigned)divide_up(tree.node_bits - base_tree_bits(tree), 3);
}

static void code_path_variant(codec *io, tree_shape tree, merkle_path *path) {
    static const char *const names[][6] = {
        {"root", "leaf", "path"},
        {"base_proof", "sub_proof", "root", "leaf"},
        {"base_proof", "sub_proof", "top_proof", "root", "leaf"}};
    const unsigned base = base_tree_bits(tree);
    for (record fields = {names[levels_above_base(tree)]}; codec_next_field(io, &fields);) {
        const char *name = fields.names[fields.field];
        if (strcmp(name, "root") == 0)
            codec_element(io, &path->root);
        else if (strcmp(name, "leaf") == 0)
            codec_element(io, &path->leaf);
        else if (strcmp(name, "sub_proof") == 0)
            code_levels(io, tree, path, base, 1);
        else if (strcmp(name, "top_proof") == 0)
            code_levels(io, tree, path, base + level_bits(tree, base), 1);
        else
            code_levels(io, tree, path, 0, base / level_bits(tree, 0));
    }
}

static void code_path(codec *io, tree_shape tree, merkle_path *path) {
    static const char *const variants[] = {"Single", "Sub", "Top"};
    FOR_FIELDS (io, outer, "data") {
        codec_variant(io, levels_above_base(tree));
        FOR_FIELDS (io, inner, variants[levels_above_base(tree)])
            code_path_variant(io, tree, path);
    }
}

static void code_labels(codec *io, const filecoin_shape *shape, column_opening *column) {
    FOR_FIELDS (io, fields, "index", "rows", "_h")
        if (fields.field == 0)
            codec_number(io, &column->node, 4);
        else if (fields.field == 1)
            code_elements(io, column->labels, shape->layers);
        else
            codec_null(io);
}

static void code_column(codec *io, const filecoin_shape *shape, column_opening *column) {
    FOR_FIELDS (io, fields, "column", "inclusion_proof")
        if (fields.field == 0)
            code_labels(io, shape, column);
        else
            code_path(io, replica_tree_of(shape), &column->path);
}

static void code_columns(codec *io, const filecoin_shape *shape, porep_opening *opening) {
    FOR_FIELDS (io, fields, "c_x", "drg_parents", "exp_parents")
        if (fields.field == 0)
            code_column(io, shape, &opening->own);
        else if (fields.field == 1)
            for (size_t i = 0; codec_item(io, i, BASE_PARENTS); i++)
                code_column(io, shape, &opening->parents[i]);
        else
            for (size_t i = 0; codec_item(io, i, EXPANDER_PARENTS); i++)
                code_column(io, shape, &opening->parents[BASE_PARENTS + i]);
}

static void code_label(codec *io, label_opening *label) {
    FOR_FIELDS (io, fields, "parents", "layer_index", "node")
        if (fields.field == 0)
            code_elements(io, label->inputs, LABEL_PARENTS);
        else if (fields.field == 1)
            codec_number(io, &label->layer, 4);
        else
            codec_number(io, &label->node, 8);
}

static void code_porep_opening(codec *io, const filecoin_shape *shape, porep_opening *opening) {
    FOR_FIELDS (io, fields, "comm_d_proofs", "comm_r_last_proof", "replica_column_proofs",
                "labeling_proofs", "encoding_proof")
        if (fields.field == 0)
            code_path(io, data_tree_of(shape), &opening->data);
        else if (fields.field == 1)
            code_path(io, replica_tree_of(shape), &opening->replica);
        else if (fields.field == 2)
            code_columns(io, shape, opening);
        else if (fields.field == 3)
            for (size_t i = 0; codec_item(io, i, shape->layers); i++)
                code_label(io, &opening->labels[i]);
        else
            code_label(io, &opening->encoding);
}

// The variant has V1's name, whatever the proof type.
static void code_porep_partitions(codec *io, vanilla *proof) {
    const filecoin_shape *shape = &proof->type.shape;
    porep_opening *opening = proof->porep.openings;
    char variant[PROOF_NAME_SIZE];
    snprintf(variant, sizeof variant, "StackedDrg%sV1", sector_size_names[shape->size]);
    FOR_FIELDS (io, fields, variant) {
        io->field = "vanilla_proofs";
        for (size_t k = 0; codec_item(io, k, proof->parts); k++) {
            for (size_t i = 0; codec_item(io, i, shape->challenges); i++) {
                snprintf(io->place, sizeof io->place, "partition %zu, challenge %zu", k, i);
                code_porep_opening(io, shape, opening++);
                *io->place = '\0';
            }
        }
    }
}

void code_porep(codec *io, vanilla *proof) {
    porep_contents *porep = &proof->porep;
    scalar *const values[] = {&porep->comm_r, &porep->comm_d, &porep->replica_id, &porep->seed,
                              &porep->ticket};
    FOR_FIELDS (io, fields, "registered_proof", "vanilla_proofs", "comm_r", "comm_d", "replica_id",
                "seed", "ticket")
        if (fields.field == 0)
            codec_word(io, proof->type.name, sizeof proof->type.name);
        else if (fields.field == 1)
            code_porep_partitions(io, proof);
        else if (fields.field < 5)
            codec_element(io, values[fields.field - 2]);
        else
            codec_bytes32(io, values[fields.field - 2]);
}

// The rest is only ever bincode, which has the fields in order and without names.

static void code_named_element(codec *io, const char *name, scalar *element) {
    io->field = name;
    codec_element(io, element);
}

static void code_post_sector(codec *io, const filecoin_shape *shape, post_sector *sector) {
    codec_number(io, &sector->id, 8);
    code_named_element(io, "comm_r", &sector->comm_r);
    io->field = "sectors";
    codec_item(io, 0, 1);
    io->field = "inclusion_proofs";
    for (size_t i = 0; codec_item(io, i, post_paths(shape)); i++) {
        snprintf(io->place, sizeof io->place, "sector %" PRIu64 ", challenge %zu", sector->id, i);
        code_path(io, replica_tree_of(shape), &sector->paths[i]);
    }
    snprintf(io->place, sizeof io->place, "sector %" PRIu64, sector->id);
    code_named_element(io, "comm_c", &sector->comm_c);
    code_named_element(io, "comm_r_last", &sector->comm_r_last);
}

static void code_snap_partition(codec *io, const filecoin_shape *shape, snap_partition *partition) {
    code_named_element(io, "comm_c", &partition->comm_c);
    io->field = "apex_leafs";
    code_elements(io, partition->apex, (size_t)1 << shape->apex_bits);
    io->field = "challenge_proofs";
    for (size_t i = 0; codec_item(io, i, shape->challenges); i++) {
        snprintf(io->place, sizeof io->place, "challenge %zu", i);
        code_path(io, replica_tree_of(shape), &partition->openings[i].old_replica);
        code_path(io, data_tree_of(shape), &partition->openings[i].data);
        code_path(io, replica_tree_of(shape), &partition->openings[i].new_replica);
    }
}

void code_part(codec *io, vanilla *proof, size_t part) {
    if (proof->type.shape.kind == KIND_SNAP)
        code_snap_partition(io, &proof->type.shape, &proof->snap.partitions[part]);
    else
        code_post_sector(io, &proof->type.shape, &proof->post.sectors[part]);
    *io->place = '\0';
}

// A PoSt's lists begin after a number and comm_r, and SnapDeals' after comm_c. Where one has a
// small length, the other has part of a hash, where a small number in an .r1cs file has zeros.
proof_kind bincode_kind(cursor bytes) {
    cursor_take(&bytes, NODE_BYTES);
    const uint64_t apex_leaves = cursor_u64(&bytes);
    const uint64_t sectors = cursor_u64(&bytes), paths = cursor_u64(&bytes);
    for (proof_kind kind = KIND_WINDOW_POST; kind < PROOF_KINDS; kind++)
        for (sector_size size = 0; size < SECTOR_SIZES; size++) {
            const filecoin_shape shape = filecoin_shape_of(kind, size);
            if (is_post(kind) ? sectors == 1 && paths == post_paths(&shape)
                              : apex_leaves == (uint64_t)1 << shape.apex_bits && paths != 0)
                return kind;
        }
    return PROOF_KINDS;
}

static uint64_t number_after(codec *io, size_t nodes, size_t bytes) {
    scalar passed;
    uint64_t number = 0;
    for (size_t i = 0; i < nodes; i++)
        codec_bytes32(io, &passed);
    codec_number(io, &number, bytes);
    return number;
}

sector_size bincode_sector_size(codec *io, proof_kind kind) {
    io->field = "its first path";
    const uint64_t apex_leaves = number_after(io, 1, 8);
    if (is_post(kind))
        number_after(io, 0, 8);
    number_after(io, is_post(kind) ? 0 : min_size(apex_leaves, APEX_LEAVES_MAX), 8);
    const uint64_t variant = number_after(io, 0, 4);
    const uint64_t levels = number_after(io, variant == 0 ? 2 : 0, 8);
    for (sector_size size = 0; size < SECTOR_SIZES; size++) {
        const filecoin_shape shape = filecoin_shape_of(kind, size);
        const tree_shape tree = replica_tree_of(&shape);
        if (variant == levels_above_base(tree) && levels == base_tree_bits(tree) / 3)
            return size;
    }
    codec_refuse(io, "its first path is of none of the network's five sector sizes");
    return SECTOR_SIZES;
}
