// A valid vanilla proof with one thing wrong in memory, which its check must find and name.
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "targets/answers/scenes.h"

static void expect_invalid(const vanilla *proof, const char *words) {
    reason why;
    expect_refused(vanilla_check(proof, &why), STATUS_INVALID, words, &why);
}

static void flip(const vanilla *proof, void *value, const char *words) {
    *(uint8_t *)value ^= 1;
    expect_invalid(proof, words);
    *(uint8_t *)value ^= 1;
}

static void mend_root(tree_shape tree, merkle_path *path) {
    path->root = merkle_climb(tree, &(merkle_memo){0}, path, 0, path->leaf);
}

// Once in any of its parts, and once so that it is sound in itself, but of another tree.
static void damage_path(const vanilla *proof, tree_shape tree, merkle_path *path, const char *name,
                        const char *of_graft, rng *generator) {
    const merkle_path before = *path;
    scalar *sibling = &path->siblings[rng_below(generator, siblings_below(tree, tree.node_bits))];
    flip(proof, (void *[]){&path->leaf, &path->root, &path->node, sibling}[rng_below(generator, 4)],
         name);
    sibling->limbs[0] ^= 1;
    mend_root(tree, path);
    expect_invalid(proof, of_graft);
    *path = before;
}

static void damage_porep(vanilla *proof, rng *generator) {
    const tree_shape data = data_tree_of(&proof->type.shape),
                     tree = replica_tree_of(&proof->type.shape);
    porep_contents *porep = &proof->porep;
    porep_opening *opening = &porep->openings[1];
    column_opening *parent = &opening->parents[rng_below(generator, PARENTS)];
    label_opening *label = &opening->labels[rng_below(generator, 2)];
    damage_path(proof, data, &opening->data, "challenge 1: the path of the data",
                "does not lead to comm_d", generator);
    damage_path(proof, tree, &opening->replica, "the path of the replica", "comm_r is not",
                generator);
    damage_path(proof, tree, &parent->path, " parent ", "does not lead to comm_c", generator);
    flip(proof, &opening->own.node, "the index of the node's column");
    flip(proof, &opening->own.labels[rng_below(generator, 2)], "the labels of the node's column");
    flip(proof, &opening->parents[5].labels[1], "column of base parent 5");
    flip(proof, &opening->parents[6].labels[0], "column of expander parent 0");
    flip(proof, &label->inputs[rng_below(generator, LABEL_PARENTS)], "has other");
    flip(proof, &label->layer, "labeling proof of layer");
    flip(proof, &opening->encoding.node, "encoding proof of layer 2 names another");
    flip(proof, &porep->comm_r, "partition 0, challenge 0: comm_r is not");

    // Every path and commitment of the first challenge holds, so only the labels' rules can fail.
    opening = porep->openings;
    opening->replica.leaf.limbs[0] ^= 1;
    mend_root(tree, &opening->replica);
    porep->comm_r = replica_commitment(&opening->own.path.root, &opening->replica.root);
    expect_invalid(proof, "is not the data plus the last label");
    reason why;
    do
        porep->replica_id.limbs[0]++;
    while (vanilla_check(proof, &why) == STATUS_INVALID && strstr(why.text, "opens node"));
    expect_invalid(proof, "the label in layer 1 is not the hash");
    porep->seed = (scalar){{0}};
    expect_invalid(proof, "seed is all zeros");
}

static void damage_post(vanilla *proof, rng *generator) {
    post_sector *last = &proof->post.sectors[proof->parts - 1];
    merkle_path *path =
        &last->paths[rng_below(generator, (uint32_t)post_paths(&proof->type.shape))];
    damage_path(proof, replica_tree_of(&proof->type.shape), path, "the path of sector",
                "does not lead to comm_r_last", generator);
    flip(proof, &last->comm_c,
         proof->parts > 2 ? "partition 1, challenge 0: comm_r of sector 3" : "comm_r of sector 1");
    flip(proof, &last->comm_r, "comm_r of sector");
    flip(proof, &proof->post.randomness, "other randomness");
}

static void damage_snap(vanilla *proof, rng *generator) {
    const filecoin_shape *shape = &proof->type.shape;
    const tree_shape tree = replica_tree_of(shape);
    snap_partition *partition = proof->snap.partitions;
    snap_opening *opening = &partition->openings[1 + rng_below(generator, shape->challenges - 1)];
    flip(proof, &partition->comm_c, "partition 0, challenge 0");
    flip(proof, &partition->apex[rng_below(generator, 1U << shape->apex_bits)], "the apex");
    damage_path(proof, data_tree_of(shape), &opening->data, "the path of the data",
                "the data has another root", generator);
    damage_path(proof, tree, &opening->old_replica, "the old replica",
                "the old replica has another root", generator);
    damage_path(proof, tree, &opening->new_replica, "the new replica",
                "the new replica has another root", generator);
    // The first path gives the commitment, so only the encoding shows this.
    opening = partition->openings;
    opening->old_replica.siblings[0].limbs[0] ^= 1;
    mend_root(tree, &opening->old_replica);
    expect_invalid(proof, "challenge 0: the new replica's node does not encode");
}

// Without a sector's number, the low ones are tried.
static void check_miner(const vanilla *proof, const vanilla_context *own) {
    reason why;
    CHECK(vanilla_porep_sector(proof) == own->sector_id &&
          vanilla_porep_is_of(proof, own->miner_id));
    CHECK(!vanilla_porep_is_of(proof, own->miner_id + 1));
    expect(porep_check_miner(proof, &(vanilla_context){own->miner_id}, &why), &why);
}

void damage_vanilla(size_t which, rng *generator) {
    const proof_kind kind = (proof_kind)(which % PROOF_KINDS);
    const filecoin_shape shape = filecoin_shape_of(kind, SECTOR_2KIB);
    const vanilla_context context = {rng_below(generator, 1 << 20), .sector_id = 77,
                                     .sector_given = kind == KIND_POREP, .sectors = 3};
    vanilla *proof;
    reason why;
    expect(vanilla_make(&proof, &shape, &context, rng_next(generator), &why), &why);
    if (kind == KIND_POREP)
        check_miner(proof, &context);
    (kind == KIND_POREP  ? damage_porep
     : kind == KIND_SNAP ? damage_snap
                         : damage_post)(proof, generator);
    vanilla_close(proof);
}
