#include <glib.h>

#include "field/scalar_math.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "filecoin/vanilla/sealed_testing.h"
#include "filecoin/vanilla/vanilla_testing.h"
#include "os/files.h"
#include "ref/filecoin_answers.h"

Test(vanilla, sparse_sectors_are_valid_and_depend_only_on_the_seed) {
    reason why;
    for (size_t i = 0; i < COUNT_OF(known_files); i++) {
        vanilla *made = made_in(known_files[i].kind, known_files[i].size,
                                &(vanilla_context){1000, .registered_proof = known_files[i].type});
        char *bytes;
        size_t size;
        ASSERT_OK(vanilla_check(made, &why));
        ASSERT_OK(vanilla_write(made, FORM_WRAPPED, &bytes, &size, &why));
        cr_assert_eq(digest_bytes(DIGEST_START, bytes, size), known_files[i].digest, "file %zu", i);
        free(bytes);
        vanilla_close(made);
    }
}

Test(vanilla, a_large_porep_whose_challenges_follow_comm_r_cannot_be_made) {
    const filecoin_shape shape = filecoin_shape_of(KIND_POREP, SECTOR_32GIB);
    const vanilla_context context = {.registered_proof = "StackedDrg32GiBV1_1_Feat_SyntheticPoRep"};
    vanilla *made;
    reason why;
    ASSERT_FAILS(vanilla_make(&made, &shape, &context, 1, &why), STATUS_BAD_INPUT,
                 "cannot be made from a sparse sector");
    cr_assert_null(made);
}

// Changes the lowest bit of a number or a scalar, and then changes it back.
static void assert_blamed(const vanilla *input, void *value, const char *words) {
    reason why;
    *(uint8_t *)value ^= 1;
    ASSERT_FAILS(vanilla_check(input, &why), STATUS_INVALID, words);
    *(uint8_t *)value ^= 1;
}

static void assert_path_blamed(const vanilla *input, tree_shape tree, merkle_path *path,
                               const char *words) {
    assert_blamed(input, &path->leaf, words);
    assert_blamed(input, &path->root, words);
    assert_blamed(input, &path->node, words);
    assert_blamed(input, &path->siblings[0], words);
    assert_blamed(input, &path->siblings[siblings_below(tree, tree.node_bits) - 1], words);
}

static void mend_root(tree_shape tree, merkle_path *path) {
    path->root = merkle_climb(tree, &(merkle_memo){0}, path, 0, path->leaf);
}

// A path that is sound in itself, but of another tree.
static void assert_graft_blamed(const vanilla *input, tree_shape tree, merkle_path *path,
                                const char *words) {
    const merkle_path before = *path;
    reason why;
    path->siblings[0].limbs[0] ^= 1;
    mend_root(tree, path);
    ASSERT_FAILS(vanilla_check(input, &why), STATUS_INVALID, words);
    *path = before;
}

Test(vanilla, a_porep_names_each_kind_of_damage) {
    vanilla *made = made_in(KIND_POREP, SECTOR_2KIB, &usual);
    const tree_shape data = data_tree_of(vanilla_shape(made)),
                     tree = replica_tree_of(vanilla_shape(made));
    porep_opening *opening = &made->porep.openings[1];
    assert_path_blamed(made, data, &opening->data,
                       "partition 0, challenge 1: the path of the data");
    assert_path_blamed(made, tree, &opening->replica, "challenge 1: the path of the replica");
    assert_path_blamed(made, tree, &opening->own.path,
                       "challenge 1: the path of the node's column");
    assert_path_blamed(made, tree, &opening->parents[5].path, "column of base parent 5");
    assert_path_blamed(made, tree, &opening->parents[13].path, "column of expander parent 7");
    assert_graft_blamed(made, data, &opening->data,
                        "challenge 1: the path of the data does not lead to comm_d");
    assert_graft_blamed(made, tree, &opening->replica, "challenge 1: comm_r is not");
    assert_graft_blamed(made, tree, &opening->parents[6].path, "parent 0 does not lead to comm_c");
    assert_blamed(made, &opening->own.node, "challenge 1: the index of the node's column");
    assert_blamed(made, &opening->own.labels[1], "challenge 1: the labels of the node's column");
    assert_blamed(made, &opening->parents[7].labels[1],
                  "the labels of the column of expander parent 1");
    assert_blamed(made, &opening->labels[0].inputs[36], "labeling proof of layer 1 has other");
    assert_blamed(made, &opening->labels[1].layer, "labeling proof of layer 2 names another");
    assert_blamed(made, &opening->encoding.node, "encoding proof of layer 2 names another");
    assert_blamed(made, &opening->encoding.inputs[0], "encoding proof of layer 2 has other");
    assert_blamed(made, &made->porep.comm_d,
                  "challenge 0: the path of the data does not lead to comm_d");
    assert_blamed(made, &made->porep.comm_r, "challenge 0: comm_r is not");
    assert_blamed(made, &made->porep.replica_id, "challenge 0: the path of the data opens node");
    assert_blamed(made, &made->porep.seed, "challenge 0: the path of the data opens node");
    reason why;
    ASSERT_OK(vanilla_check(made, &why));
    made->porep.seed = (scalar){{0}};
    ASSERT_FAILS(vanilla_check(made, &why), STATUS_INVALID, "seed is all zeros");
    vanilla_close(made);
}

// Every path and commitment of the first challenge holds, so only the labels' rules can fail.
Test(vanilla, a_porep_with_sound_trees_needs_true_labels_and_encoding) {
    vanilla *made = made_in(KIND_POREP, SECTOR_2KIB, &usual);
    const tree_shape tree = replica_tree_of(vanilla_shape(made));
    porep_opening *opening = made->porep.openings;
    reason why;
    opening->replica.leaf.limbs[0] ^= 1;
    mend_root(tree, &opening->replica);
    made->porep.comm_r = replica_commitment(&opening->own.path.root, &opening->replica.root);
    ASSERT_FAILS(vanilla_check(made, &why), STATUS_INVALID,
                 "challenge 0: the replica's node is not the data plus the last label");

    // Another replica id, among those that draw the same first node.
    do
        made->porep.replica_id.limbs[0]++;
    while (vanilla_check(made, &why) == STATUS_INVALID && strstr(why.text, "opens node"));
    ASSERT_FAILS(vanilla_check(made, &why), STATUS_INVALID,
                 "challenge 0: the label in layer 1 is not the hash");
    vanilla_close(made);
}

Test(vanilla, a_later_partition_of_a_porep_is_named) {
    vanilla *made = made_in(
        KIND_POREP, SECTOR_2KIB,
        &(vanilla_context){.registered_proof = "StackedDrg2KiBV1_2_Feat_NonInteractivePoRep"});
    cr_assert_eq(vanilla_partitions(made), 13);
    assert_blamed(made, &made->porep.openings[25].data.leaf, "partition 12, challenge 1:");
    vanilla_close(made);
}

Test(vanilla, a_post_names_each_kind_of_damage) {
    vanilla *made = made_in(KIND_WINDOW_POST, SECTOR_2KIB, &(vanilla_context){.sectors = 3});
    const tree_shape tree = replica_tree_of(vanilla_shape(made));
    post_sector *sector = &made->post.sectors[2];
    assert_path_blamed(made, tree, &sector->paths[9],
                       "partition 1, challenge 9: the path of sector 3");
    assert_graft_blamed(made, tree, &sector->paths[4],
                        "challenge 4: the path of sector 3 does not lead to comm_r_last");
    assert_blamed(made, &sector->comm_r_last, "partition 1, challenge 0:");
    assert_blamed(made, &sector->comm_c, "partition 1, challenge 0: comm_r of sector 3");
    assert_blamed(made, &sector->comm_r, "partition 1, challenge 0: comm_r of sector 3");
    assert_blamed(made, &sector->id, "opens node");
    assert_blamed(made, &made->post.randomness, "other randomness");
    vanilla_close(made);

    made = made_in(KIND_WINNING_POST, SECTOR_2KIB, &usual);
    assert_path_blamed(made, tree, &made->post.sectors->paths[65], "partition 0, challenge 65:");
    vanilla_close(made);
}

Test(vanilla, a_snap_names_each_kind_of_damage) {
    vanilla *made = made_in(KIND_SNAP, SECTOR_8MIB, &usual);
    const tree_shape data = data_tree_of(vanilla_shape(made)),
                     tree = replica_tree_of(vanilla_shape(made));
    snap_partition *partition = &made->snap.partitions[1];
    snap_opening *opening = &partition->openings[9];
    made->parts = 2;
    assert_path_blamed(made, data, &opening->data,
                       "partition 1, challenge 9: the path of the data");
    assert_blamed(made, &opening->old_replica.leaf, "challenge 9: the path of the old replica");
    assert_blamed(made, &opening->new_replica.leaf, "challenge 9: the path of the new replica");
    assert_graft_blamed(made, data, &opening->data, "the data has another root");
    assert_graft_blamed(made, tree, &opening->old_replica, "the old replica has another root");
    assert_graft_blamed(made, tree, &opening->new_replica, "the new replica has another root");
    assert_blamed(made, &partition->apex[127], "partition 1, challenge 0: the apex");
    assert_blamed(made, &partition->comm_c, "partition 1, challenge 0: comm_c");
    assert_blamed(made, &made->snap.partitions->comm_c, "partition 0, challenge 0:");
    // The first path gives the commitment, so only the encoding shows this.
    assert_graft_blamed(made, tree, &made->snap.partitions->openings->old_replica,
                        "partition 0, challenge 0: the new replica's node does not encode");
    vanilla_close(made);
}

Test(vanilla, a_window_post_repeats_its_last_sector_to_fill_a_partition) {
    enum { INPUTS_EACH = 11, PRIVATE_EACH = 2 + 10 * 15, FIRST_PRIVATE = 1 + 2 * INPUTS_EACH };
    vanilla *made =
        made_in(KIND_WINDOW_POST, SECTOR_2KIB,
                &(vanilla_context){.registered_proof = "StackedDrgWindow2KiBV1", .sectors = 3});
    scalar values[FIRST_PRIVATE + 2 * PRIVATE_EACH], comm_r;
    cr_assert_eq(vanilla_partitions(made), 2);
    cr_assert_eq(filecoin_value_count(vanilla_shape(made)), COUNT_OF(values));
    vanilla_values(made, 1, values);
    scalar_to_plain(filecoin_field(), &comm_r, &values[1]);
    cr_assert(scalar_equal(&comm_r, &made->post.sectors[2].comm_r));
    cr_assert_arr_eq(values + 1, values + 1 + INPUTS_EACH, INPUTS_EACH * sizeof(scalar));
    cr_assert_arr_eq(values + FIRST_PRIVATE, values + FIRST_PRIVATE + PRIVATE_EACH,
                     PRIVATE_EACH * sizeof(scalar));
    vanilla_close(made);
}

Test(vanilla, inputs_never_come_from_a_path) {
    vanilla *made = made_in(KIND_POREP, SECTOR_2KIB, &usual);
    const uint64_t before = values_digest(made);
    porep_opening *opening = made->porep.openings;
    opening->data.node = opening->replica.node = opening->own.path.node = 0;
    opening->parents[3].node = opening->parents[3].path.node ^= 1;
    cr_assert_eq(values_digest(made), before);
    vanilla_close(made);
}

static char *sector_folder;

static void remove_sector(void) {
    remove_folder(sector_folder);
    g_free(sector_folder);
}

static status from_folder(vanilla **read, const void *comm_r, reason *why) {
    g_autofree char *sealed = g_build_filename(sector_folder, "sealed", NULL);
    return vanilla_from_sealed(read, KIND_WINDOW_POST,
                               &(sealed_sector){sealed, sector_folder, comm_r}, &usual, why);
}

static vanilla *write_sector(sector_size size, unsigned lowest) {
    vanilla *made = made_in(KIND_WINDOW_POST, size, &(vanilla_context){.sectors = 1});
    sector_folder = g_dir_make_tmp("assay-sector-XXXXXX", NULL);
    write_sealed_sector(sector_folder, made, TEST_SEED, lowest);
    return made;
}

Test(vanilla, a_sealed_sector_is_opened_whatever_levels_it_discarded) {
    static const unsigned sectors[][2] = {{SECTOR_2KIB, 6},   {SECTOR_2KIB, 3},  {SECTOR_8MIB, 9},
                                          {SECTOR_512MIB, 3}, {SECTOR_32GIB, 9}, {SECTOR_64GIB, 6}};
    reason why;
    for (size_t i = 0; i < COUNT_OF(sectors); i++) {
        vanilla *made = write_sector(sectors[i][0], sectors[i][1]), *read;
        const status outcome = from_folder(&read, &made->post.sectors->comm_r, &why);
        remove_sector();
        ASSERT_OK(outcome);
        cr_assert_arr_eq(read->post.sectors->paths, made->post.sectors->paths,
                         10 * sizeof(merkle_path));
        vanilla_close(read);
        vanilla_close(made);
    }
}

static void overwrite(const char *name, size_t nodes, size_t offset, uint8_t byte) {
    int descriptor = open_with_holes(sector_folder, name, nodes);
    cr_assert_eq(pwrite(descriptor, &byte, 1, (off_t)offset), 1);
    close(descriptor);
}

Test(vanilla, a_damaged_sealed_sector_is_refused, .fini = remove_sector) {
    vanilla *made = write_sector(SECTOR_2KIB, 6), *read;
    reason why;
    ASSERT_FAILS(from_folder(&read, &made->post.sectors->comm_c, &why), STATUS_INVALID,
                 "p_aux is of another sector");
    overwrite("sealed", 64, 63, 0x41);
    ASSERT_FAILS(from_folder(&read, NULL, &why), STATUS_INVALID, "partition 0, challenge 0:");
    overwrite("sealed", 64, 63, 0xff);
    ASSERT_FAILS(from_folder(&read, NULL, &why), STATUS_BAD_INPUT, "node 1 is not a field element");
    overwrite("sc-02-data-tree-r-last.dat", 2, 0, 0);
    ASSERT_FAILS(from_folder(&read, NULL, &why), STATUS_BAD_INPUT,
                 "64 bytes are not the top of a tree");
    overwrite("p_aux", 1, 0, 0);
    ASSERT_FAILS(from_folder(&read, NULL, &why), STATUS_BAD_INPUT, "p_aux: it is cut short");
    overwrite("sealed", 63, 0, 0);
    ASSERT_FAILS(from_folder(&read, NULL, &why), STATUS_BAD_INPUT,
                 "2016 bytes are no sector's size");
    cr_assert_null(read);
    vanilla_close(made);
}
