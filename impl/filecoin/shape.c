#include "filecoin/shape.h"

#include <pthread.h>
#include <stdatomic.h>

#include "curves/curves.h"

const char *const proof_kind_names[PROOF_KINDS] = {"porep", "window-post", "winning-post", "snap"};
const char *const sector_size_names[SECTOR_SIZES] = {"2KiB", "8MiB", "512MiB", "32GiB", "64GiB"};

static const struct {
    unsigned node_bits, layers, porep_challenges, window_sectors;
    unsigned snap_challenges, partition_bits, apex_bits;
} by_size[SECTOR_SIZES] = {
    [SECTOR_2KIB] = {6, 2, 2, 2, 10, 0, 3},        [SECTOR_8MIB] = {18, 2, 2, 2, 10, 2, 7},
    [SECTOR_512MIB] = {24, 2, 2, 2, 86, 4, 7},     [SECTOR_32GIB] = {30, 11, 18, 2349, 86, 4, 7},
    [SECTOR_64GIB] = {31, 11, 18, 2300, 86, 4, 7},
};

filecoin_shape filecoin_shape_of(proof_kind kind, sector_size size) {
    enum { WINDOW_CHALLENGES = 10, WINNING_CHALLENGES = 66, FEWEST_HIGH_BITS = 7 };
    filecoin_shape shape = {kind, size, by_size[size].node_bits, .sectors = 1, .challenges = 1};
    if (kind == KIND_POREP) {
        shape.challenges = by_size[size].porep_challenges;
        shape.layers = by_size[size].layers;
    } else if (kind == KIND_WINDOW_POST) {
        shape.sectors = by_size[size].window_sectors;
        shape.challenges = WINDOW_CHALLENGES;
    } else if (kind == KIND_WINNING_POST) {
        shape.sectors = WINNING_CHALLENGES;
    } else {
        shape.challenges = by_size[size].snap_challenges;
        shape.partition_bits = by_size[size].partition_bits;
        shape.apex_bits = by_size[size].apex_bits;
        for (unsigned i = 0; i < SNAP_CHOICES; i++)
            shape.high_bits[i] = size == SECTOR_2KIB ? 1 : FEWEST_HIGH_BITS + i;
    }
    return shape;
}

size_t filecoin_input_count(const filecoin_shape *shape) {
    return 1 + (shape->kind == KIND_POREP  ? 3 + shape->challenges * (PARENTS + 4)
                : shape->kind == KIND_SNAP ? 4
                                           : shape->sectors * (1 + shape->challenges));
}

size_t filecoin_value_count(const filecoin_shape *shape) {
    const size_t path = poseidon_path_siblings(shape->node_bits), challenges = shape->challenges;
    const size_t below_apex = shape->node_bits - shape->partition_bits - shape->apex_bits;
    size_t private_values =
        shape->kind == KIND_POREP
            ? 2 + challenges * (1 + shape->node_bits + PARENTS * (shape->layers + path) + 2 * path)
        : shape->kind == KIND_SNAP ? 3 + ((size_t)1 << shape->apex_bits) + shape->partition_bits +
                                         challenges * (2 + 2 * path + below_apex)
                                   : shape->sectors * (2 + challenges * (1 + path));
    return filecoin_input_count(shape) + private_values;
}

const scalar_field *filecoin_field(void) {
    return &bls12_381_cpu.scalars;
}

const poseidon *filecoin_hash(hash_id which) {
    static const unsigned arities[FILECOIN_HASHES] = {2, 8, 11, 2};
    static const uint64_t randomness_tag = (uint64_t)1 << 40;
    static poseidon specs[FILECOIN_HASHES];
    static atomic_bool derived[FILECOIN_HASHES];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (derived[which])
        return &specs[which];
    pthread_mutex_lock(&lock);
    if (!derived[which])
        poseidon_derive(&specs[which], filecoin_field(), arities[which],
                        which == HASH_FOR_RANDOMNESS ? randomness_tag
                                                     : poseidon_tree_tag(arities[which]));
    derived[which] = true;
    pthread_mutex_unlock(&lock);
    return &specs[which];
}
