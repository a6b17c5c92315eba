// SnapDeals: at each challenged node, the new replica is the old one plus the new data times a
// factor. The circuit draws its own challenges. It hashes the top of its partition's data tree, the
// apex, only once, so the paths below it are shorter.
#include <string.h>

#include "filecoin/circuits/gadgets.h"

enum { APEX_LEAVES_MAX = 128, CHALLENGES_MAX = 86, PATH_SIBLINGS_MAX = 71, DIGEST_BITS = 255 };

typedef struct {
    const filecoin_shape *shape;
    net_wire
        selector[NODE_BITS_MAX]; // the partition's bits, and then one for each choice of high bits
    net_wire phi, old_root, new_root;
    net_wire apex[APEX_LEAVES_MAX];
} partition_wires;

static net_wire draw(netlist_writer *writer, net_wire seed, net_wire index) {
    return net_hash(writer, filecoin_hash(HASH_FOR_RANDOMNESS), (const net_wire[]){seed, index});
}

static net_wire apex_root(netlist_writer *writer, const partition_wires *partition) {
    net_wire level[APEX_LEAVES_MAX];
    memcpy(level, partition->apex, sizeof level);
    for (size_t count = (size_t)1 << partition->shape->apex_bits; count > 1; count /= 2)
        for (size_t i = 0; i < count / 2; i++)
            level[i] = node_hash(writer, TREE_SHA256, level + 2 * i, 2);
    return level[0];
}

static net_wire pick_apex_leaf(netlist_writer *writer, const partition_wires *partition,
                               const net_wire *place) {
    net_wire left[APEX_LEAVES_MAX];
    memcpy(left, partition->apex, sizeof left);
    for (unsigned bit = partition->shape->apex_bits; bit-- > 0;)
        for (size_t half = (size_t)1 << bit, i = 0; i < half; i++)
            left[i] = net_compute(writer, GADGET_PICK,
                                  (const net_wire[]){place[bit], left[half + i], left[i]}, 3);
    return left[0];
}

// Each digest gives the low bits of several challenges. Their high bits are the partition's.
static void draw_challenges(netlist_writer *writer, net_wire nodes[][NODE_BITS_MAX],
                            const partition_wires *partition, net_wire comm_r_new,
                            net_wire number) {
    const filecoin_shape *shape = partition->shape;
    const size_t drawn_bits = shape->node_bits - shape->partition_bits,
                 each = (DIGEST_BITS - 1) / drawn_bits;
    const uint32_t digests = (uint32_t)divide_up(shape->challenges, each);
    net_wire bits[DIGEST_BITS];
    for (size_t i = 0; i < shape->challenges; i++) {
        if (i % each == 0) {
            net_wire index;
            net_apply(writer, &index, 1,
                      (gadget){GADGET_SUM, 1, .offset = (uint32_t)(i / each), .factor = digests},
                      &number, 0);
            const net_wire digest = draw(writer, comm_r_new, index);
            net_apply(writer, bits, DIGEST_BITS, (gadget){GADGET_SPLIT, 1}, &digest, 0);
        }
        memcpy(nodes[i], bits + i % each * drawn_bits, drawn_bits * sizeof(net_wire));
        memcpy(nodes[i] + drawn_bits, partition->selector,
               shape->partition_bits * sizeof(net_wire));
    }
}

// The factor comes from as many of the node's high bits as the selector has chosen.
static net_wire encoding_factor(netlist_writer *writer, const partition_wires *partition,
                                const net_wire *node) {
    const filecoin_shape *shape = partition->shape;
    net_wire chosen[SNAP_CHOICES];
    for (size_t i = 0; i < SNAP_CHOICES; i++) {
        const unsigned count = shape->high_bits[i];
        const net_wire high =
            net_compute(writer, GADGET_PACK, node + shape->node_bits - count, count);
        chosen[i] = net_compute(
            writer, GADGET_PRODUCT,
            (const net_wire[]){high, partition->selector[shape->partition_bits + i]}, 2);
    }
    return draw(writer, partition->phi, net_sum(writer, chosen, SNAP_CHOICES));
}

static void prove_private_path(netlist_writer *writer, tree_hash tree, const net_wire *place,
                               unsigned bits, net_wire leaf, net_wire root) {
    net_wire siblings[PATH_SIBLINGS_MAX];
    net_given(writer, siblings, path_siblings(tree, bits));
    prove_path(writer, tree, place, bits, siblings, leaf, root);
}

static void write_challenge(netlist_writer *writer, const partition_wires *partition,
                            const net_wire *node) {
    const filecoin_shape *shape = partition->shape;
    const net_wire factor = encoding_factor(writer, partition, node),
                   old_leaf = net_private(writer), data = net_private(writer),
                   scaled =
                       net_compute(writer, GADGET_PRODUCT, (const net_wire[]){data, factor}, 2),
                   new_leaf = net_sum(writer, (const net_wire[]){old_leaf, scaled}, 2);
    prove_private_path(writer, TREE_POSEIDON, node, shape->node_bits, old_leaf,
                       partition->old_root);
    prove_private_path(writer, TREE_POSEIDON, node, shape->node_bits, new_leaf,
                       partition->new_root);
    const unsigned below_apex = shape->node_bits - shape->partition_bits - shape->apex_bits;
    prove_private_path(writer, TREE_SHA256, node, below_apex, data,
                       pick_apex_leaf(writer, partition, node + below_apex));
}

static void prove_commitment(netlist_writer *writer, net_wire comm_c, net_wire root,
                             net_wire comm_r) {
    net_equal(writer, node_hash(writer, TREE_POSEIDON, (const net_wire[]){comm_c, root}, 2),
              comm_r);
}

void write_snap(netlist_writer *writer, const filecoin_shape *shape) {
    enum { SELECTOR_INPUT = 1 };
    CHECK(shape->challenges <= CHALLENGES_MAX);
    partition_wires partition = {shape};
    const net_wire selector = net_public(writer);
    const size_t selector_bits = shape->partition_bits + SNAP_CHOICES;
    net_given_bits(writer, partition.selector, SELECTOR_INPUT, 0, selector_bits);
    net_bits_equal(writer, partition.selector, selector_bits, selector);
    const net_wire number =
        net_compute(writer, GADGET_PACK, partition.selector, shape->partition_bits);

    const net_wire comm_r_old = net_public(writer), comm_d_new = net_public(writer),
                   comm_r_new = net_public(writer);
    partition.phi = draw(writer, comm_d_new, comm_r_old);
    const net_wire comm_c = net_private(writer);
    partition.old_root = net_private(writer);
    partition.new_root = net_private(writer);
    net_wire above_apex[NODE_BITS_MAX];
    net_given(writer, partition.apex, (size_t)1 << shape->apex_bits);
    net_given(writer, above_apex, shape->partition_bits);
    prove_commitment(writer, comm_c, partition.old_root, comm_r_old);
    prove_commitment(writer, comm_c, partition.new_root, comm_r_new);
    prove_path(writer, TREE_SHA256, partition.selector, shape->partition_bits, above_apex,
               apex_root(writer, &partition), comm_d_new);

    net_wire nodes[CHALLENGES_MAX][NODE_BITS_MAX];
    draw_challenges(writer, nodes, &partition, comm_r_new, number);
    for (size_t i = 0; i < shape->challenges; i++) {
        net_begin_task(writer);
        write_challenge(writer, &partition, nodes[i]);
    }
}
