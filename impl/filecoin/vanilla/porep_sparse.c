// A PoRep from a sector whose labels are true only at the nodes that may be challenged. Their other
// parents have random labels.
#include <string.h>

#include "base/threads.h"
#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "filecoin/vanilla/protocol/sealing.h"
#include "filecoin/vanilla/sparse_tree.h"

typedef struct {
    vanilla *made;
    sector_graph graph;
    // The replica stores the nodes with true labels, and the columns those and their parents.
    sparse_tree data, replica, columns;
    size_t true_count; // at most
    uint32_t *listed;  // room for that many nodes and their parents
    uint32_t *parents; // by the replica's slot
    scalar *labels;    // by the columns' slot, then by layer
    memory_block memory;
} sealer;

static void lay_out(sealer *work) {
    const size_t opened = work->true_count * (1 + PARENTS);
    const size_t nodes = (size_t)1 << work->graph.node_bits;
    work->listed = memory_take(&work->memory, opened, sizeof *work->listed);
    work->parents = memory_take(&work->memory, work->true_count * PARENTS, sizeof *work->parents);
    work->labels = memory_take(&work->memory, opened < nodes ? opened : nodes,
                               work->made->type.shape.layers * sizeof *work->labels);
}

static uint32_t challenged_node(const vanilla *made, size_t index) {
    const porep_contents *porep = &made->porep;
    return porep_challenge(&made->type, &porep->replica_id, &porep->comm_r, &porep->seed, index);
}

static scalar *labels_of(const sealer *work, uint32_t node) {
    return work->labels + sparse_tree_slot_of(&work->columns, node) * work->made->type.shape.layers;
}

static void find_parents(void *context, size_t first, size_t end) {
    const sealer *work = context;
    for (size_t slot = first; slot < end; slot++)
        graph_parents(&work->graph, work->parents + slot * PARENTS,
                      (uint32_t)sparse_tree_leaf_at(&work->replica, slot));
}

static status choose_nodes(sealer *work, rng *seeds, reason *why) {
    const vanilla *made = work->made;
    const tree_shape tree = replica_tree_of(&made->type.shape);
    for (size_t i = 0; i < work->true_count; i++)
        work->listed[i] =
            made->type.rule == DRAWN_FROM_SEED ? challenged_node(made, i) : (uint32_t)i + 1;
    if (sparse_tree_scattered(&work->replica, tree, work->listed, work->true_count, rng_next(seeds),
                              why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    threads_share(threads_available(), find_parents, work, work->replica.leaf_slots, 256);
    const size_t parents = work->replica.leaf_slots * PARENTS;
    memcpy(work->listed + work->true_count, work->parents, parents * sizeof *work->parents);
    return sparse_tree_scattered(&work->columns, tree, work->listed, work->true_count + parents,
                                 rng_next(seeds), why);
}

static void open_label(const sealer *work, label_opening *opening, size_t slot, unsigned layer) {
    const scalar *columns[PARENTS];
    for (unsigned i = 0; i < PARENTS; i++)
        columns[i] = labels_of(work, work->parents[slot * PARENTS + i]);
    opening->layer = layer;
    opening->node = sparse_tree_leaf_at(&work->replica, slot);
    label_inputs(opening->inputs, columns, layer);
}

static void hash_columns(void *context, size_t first, size_t end) {
    const sealer *work = context;
    const unsigned layers = work->made->type.shape.layers;
    for (size_t slot = first; slot < end; slot++)
        work->columns.leaves[slot] =
            poseidon_of_plain(filecoin_hash_of(layers), work->labels + slot * layers);
}

// Layer by layer and in the order of the nodes, since one may be another's parent.
static void seal(sealer *work, uint64_t seed) {
    porep_contents *porep = &work->made->porep;
    const unsigned layers = work->made->type.shape.layers;
    for (size_t i = 0; i < work->columns.leaf_slots * layers; i++)
        work->labels[i] = random_node(seed, i);
    for (unsigned layer = 1; layer <= layers; layer++)
        for (size_t slot = 0; slot < work->replica.leaf_slots; slot++) {
            label_opening opening;
            open_label(work, &opening, slot, layer);
            const uint32_t node = (uint32_t)opening.node;
            const scalar data = sparse_tree_node(&work->data, 0, node);
            scalar *label = &labels_of(work, node)[layer - 1];
            *label = label_of(&porep->replica_id, layer, node, opening.inputs);
            if (layer == layers)
                scalar_add(filecoin_field(), &work->replica.leaves[slot], &data, label);
        }
    threads_share(threads_available(), hash_columns, work, work->columns.leaf_slots, 64);
    sparse_tree_hash(&work->columns);
    sparse_tree_hash(&work->replica);
    const scalar comm_c = sparse_tree_root(&work->columns);
    const scalar comm_r_last = sparse_tree_root(&work->replica);
    porep->comm_r = replica_commitment(&comm_c, &comm_r_last);
}

static void open_column(const sealer *work, column_opening *column, uint32_t node) {
    column->node = node;
    memcpy(column->labels, labels_of(work, node), work->made->type.shape.layers * sizeof(scalar));
    sparse_tree_open_path(&work->columns, &column->path, node);
}

static void open_node(const sealer *work, porep_opening *opening, uint32_t node) {
    const unsigned layers = work->made->type.shape.layers;
    const size_t slot = sparse_tree_slot_of(&work->replica, node);
    sparse_tree_open_path(&work->data, &opening->data, node);
    sparse_tree_open_path(&work->replica, &opening->replica, node);
    open_column(work, &opening->own, node);
    for (unsigned i = 0; i < PARENTS; i++)
        open_column(work, &opening->parents[i], work->parents[slot * PARENTS + i]);
    for (unsigned layer = 1; layer <= layers; layer++)
        open_label(work, &opening->labels[layer - 1], slot, layer);
    opening->encoding = opening->labels[layers - 1];
}

static status fill(sealer *work, const vanilla_context *context, rng *seeds, reason *why) {
    enum { DATA_PERIOD = 1021 };
    vanilla *made = work->made;
    porep_contents *porep = &made->porep;
    if (sparse_tree_repeating(&work->data, data_tree_of(&made->type.shape),
                              (repetition){1, DATA_PERIOD}, rng_next(seeds), why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    sparse_tree_hash(&work->data);
    porep->comm_d = sparse_tree_root(&work->data);
    porep->ticket = random_node(rng_next(seeds), 0);
    porep->seed = random_node(rng_next(seeds), 0);
    porep->sector_id = vanilla_sector_id(context);
    porep->replica_id = replica_id_of(&made->type, context->miner_id, porep->sector_id,
                                      &porep->ticket, &porep->comm_d);
    if (choose_nodes(work, seeds, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    seal(work, rng_next(seeds));
    for (size_t i = 0; i < made->parts * made->type.shape.challenges; i++)
        open_node(work, &porep->openings[i], challenged_node(made, i));
    return STATUS_OK;
}

status porep_make(vanilla *made, const vanilla_context *context, uint64_t seed, reason *why) {
    const filecoin_shape *shape = &made->type.shape;
    sealer work = {made, graph_of(&made->type), .true_count = made->parts * shape->challenges};
    if (made->type.rule != DRAWN_FROM_SEED) {
        if (shape->size > SECTOR_8MIB)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s cannot be made from a sparse sector: its challenges depend on comm_r, "
                        "so every label must be true. It is made only at 2KiB and 8MiB; the "
                        "default proof type has the same circuit",
                        made->type.name);
        work.true_count = ((size_t)1 << shape->node_bits) - 1;
    }
    lay_out(&work);
    if (memory_open(&work.memory, "a sparse sector", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(&work);
    status outcome = fill(&work, context, &(rng){seed}, why);
    sparse_tree_close(&work.columns);
    sparse_tree_close(&work.replica);
    sparse_tree_close(&work.data);
    memory_close(work.memory);
    return outcome;
}
