// SnapDeals at a size that has several partitions, whose circuit is too large to try.
#include <stdio.h>
#include <stdlib.h>

#include "field/scalar_math.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "targets/answers/scenes.h"

// Upstream's choices of high bits begin at the first, and it always takes the second.
enum { FEWEST_HIGH_BITS = 7, USUAL_CHOICE = 3 };

static const vanilla_context usual = {DEFAULT_MINER_ID};

// Without the constant, and not in Montgomery form.
static scalar *plain_values(const vanilla *proof, size_t partition) {
    const size_t count = filecoin_value_count(vanilla_shape(proof));
    scalar *values = malloc(count * sizeof *values);
    CHECK(values);
    vanilla_values(proof, partition, values);
    for (size_t i = 1; i < count; i++)
        scalar_to_plain(filecoin_field(), &values[i - 1], &values[i]);
    return values;
}

// As the circuit does: up from the apex leaves, and then by the partition's number to comm_d_new.
static void check_values(const vanilla *proof, size_t partition, const scalar *values) {
    enum { NUMBER, COMMITMENTS, APEX = COMMITMENTS + SNAP_COMMITMENTS + 3 };
    const filecoin_shape *shape = vanilla_shape(proof);
    const size_t leaves = (size_t)1 << shape->apex_bits;
    uint8_t commitments[SNAP_COMMITMENTS][NODE_BYTES];
    scalar row[APEX_LEAVES_MAX];
    vanilla_snap_commitments(proof, commitments);
    CHECK(memcmp(commitments, &values[COMMITMENTS], sizeof commitments) == 0);
    CHECK(values[NUMBER].limbs[0] == partition + (1U << USUAL_CHOICE << shape->partition_bits));
    memcpy(row, &values[APEX], leaves * sizeof *row);
    for (size_t width = leaves / 2; width > 0; width /= 2)
        for (size_t i = 0; i < width; i++)
            row[i] = merkle_parent(data_tree_of(shape), 0, &row[2 * i]);
    for (size_t level = 0; level < shape->partition_bits; level++) {
        const size_t own = partition >> level & 1;
        row[own] = row[0];
        row[!own] = values[APEX + leaves + level];
        row[0] = merkle_parent(data_tree_of(shape), 0, row);
    }
    CHECK(scalar_equal(row, &values[COMMITMENTS + COMM_D_NEW]));
}

// Its file does not hold its number.
static void try_alone(vanilla *whole, size_t partition) {
    char *bytes, place[64];
    size_t size;
    vanilla *alone;
    reason why;
    expect(vanilla_write_part(whole, partition, &bytes, &size, &why), &why);
    expect(vanilla_parse(&alone, KIND_SNAP, "it", bytes, size, &usual, &why), &why);
    expect(vanilla_check(alone, &why), &why);
    scalar *expected = plain_values(whole, partition), *found = plain_values(alone, 0);
    check_values(whole, partition, expected);
    CHECK(!memcmp(expected, found, (filecoin_value_count(vanilla_shape(whole)) - 1) * NODE_BYTES));
    snprintf(place, sizeof place, "partition %zu, challenge 1:", partition);
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        vanilla *damaged = is_whole ? whole : alone;
        damaged->snap.partitions[is_whole ? partition : 0].openings[1].data.leaf.limbs[0] ^= 1;
        expect_refused(vanilla_check(damaged, &why), STATUS_INVALID, place, &why);
    }
    free(found);
    free(expected);
    vanilla_close(alone);
    free(bytes);
}

// Two partitions that drew from one digest would open the same places within them.
static void draw_apart(void) {
    const filecoin_shape shape = filecoin_shape_of(KIND_SNAP, SECTOR_32GIB);
    const uint32_t nodes = 1U << (shape.node_bits - shape.partition_bits);
    const scalar comm_r_new = {{1}};
    for (size_t partition = 1; partition < 3; partition++) {
        const uint32_t first = snap_challenge(&shape, &comm_r_new, partition, 0);
        CHECK(first / nodes == partition);
        for (size_t i = 0; i < shape.challenges; i++)
            CHECK(snap_challenge(&shape, &comm_r_new, partition - 1, i) % nodes != first % nodes);
    }
    for (unsigned choice = 0; choice < SNAP_CHOICES; choice++)
        CHECK(shape.high_bits[choice] == FEWEST_HIGH_BITS + choice);
}

void split_snap(size_t which, rng *generator) {
    const filecoin_shape shape = filecoin_shape_of(KIND_SNAP, SECTOR_8MIB);
    vanilla *made;
    reason why;
    draw_apart();
    expect(vanilla_make(&made, &shape, &usual, rng_next(generator), &why), &why);
    try_alone(made, which % vanilla_partitions(made));
    vanilla_close(made);
}
