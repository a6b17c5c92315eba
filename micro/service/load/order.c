#include "service/load/order.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "filecoin/vanilla/protocol/registry.h"

const char *const stage_names[STAGES] = {"queue", "key", "synthesis", "card"};

static status write_parts(proof_order *order, size_t first, size_t count, reason *why) {
    status outcome =
        memory_allocate((void **)&order->parts, count * sizeof *order->parts, "a request", why);
    for (; outcome == STATUS_OK && order->part_count < count; order->part_count++) {
        vanilla_part *part = &order->parts[order->part_count];
        char *bytes;
        outcome = order->kind == KIND_POREP
                      ? vanilla_write(order->input, FORM_WRAPPED, &bytes, &part->size, why)
                      : vanilla_write_part(order->input, first + order->part_count, &bytes,
                                           &part->size, why);
        part->bytes = bytes;
    }
    return outcome;
}

static status take_partition(proof_order *order, int64_t partition, reason *why) {
    const size_t partitions = vanilla_partitions(order->input),
                 each = vanilla_shape(order->input)->sectors;
    if (partition == ONLY_PARTITION ? partitions > 1 : (uint64_t)partition >= partitions)
        return FAIL(why, STATUS_BAD_INPUT,
                    "a request takes one partition of a WindowPoSt, and the input has %zu: choose "
                    "one from 0 to %zu",
                    partitions, partitions - 1);
    vanilla_context *context = &order->context;
    context->partition = partition == ONLY_PARTITION ? 0 : (size_t)partition;
    const size_t first = context->partition * each;
    const status outcome =
        write_parts(order, first, min_size(each, vanilla_part_count(order->input) - first), why);
    if (outcome != STATUS_OK)
        return outcome;
    vanilla_close(order->input);
    return vanilla_parse_parts(&order->input, order->kind, "the partition", order->parts,
                               order->part_count, context, why);
}

status order_open(proof_order *order, vanilla *input, const vanilla_context *context,
                  int64_t partition, reason *why) {
    const filecoin_shape shape = *vanilla_shape(input);
    registered_proof type;
    CHECK(registered_proof_find(&type, shape.kind, shape.size, vanilla_proof_name(input), why) ==
          STATUS_OK);
    *order = (proof_order){input,
                           *context,
                           shape.kind,
                           (uint64_t)NODE_BYTES << shape.node_bits,
                           type.number,
                           shape.kind == KIND_POREP ? vanilla_porep_sector(input)
                                                    : vanilla_sector_id(context),
                           .proof_bytes = max_size(type.partitions, 1) * BELLMAN_PROOF_BYTES};
    if (shape.kind == KIND_WINDOW_POST)
        return take_partition(order, partition, why);
    if (partition != ONLY_PARTITION)
        return FAIL(why, STATUS_BAD_INPUT, "only a WindowPoSt is proved a partition at a time");
    // A miner that was only assumed is left out, unless it is the right one.
    if (shape.kind == KIND_POREP && !vanilla_porep_is_of(input, context->miner_id))
        order->context.miner_id = 0;
    if (shape.kind == KIND_SNAP)
        vanilla_snap_commitments(input, order->commitments);
    return write_parts(order, 0, shape.kind == KIND_POREP ? 1 : vanilla_part_count(input), why);
}

void order_close(proof_order *order) {
    for (size_t i = 0; i < order->part_count; i++)
        free((void *)order->parts[i].bytes);
    free(order->parts);
    vanilla_close(order->input);
}

status batch_open(job_batch *batch, const proof_order *order, size_t count, reason *why) {
    *batch = (job_batch){count};
    const status outcome =
        memory_allocate((void **)&batch->records, count * sizeof *batch->records, "the jobs", why);
    return outcome == STATUS_OK ? memory_allocate((void **)&batch->proofs,
                                                  count * order->proof_bytes, "the proofs", why)
                                : outcome;
}

void batch_close(job_batch *batch) {
    free(batch->records);
    free(batch->proofs);
}

status batch_verify(const job_batch *batch, const proof_order *order,
                    const filecoin_verifier *verifier, reason *why) {
    const size_t bytes = order->proof_bytes;
    for (size_t i = 0; i < batch->count; i++) {
        const uint8_t *made = batch->proofs + i * bytes;
        reason cause;
        const status outcome = filecoin_verify(verifier, order->input, made, bytes, &cause);
        if (outcome != STATUS_OK)
            return FAIL(why, outcome, "proof %zu of %zu is wrong, or is under another key: %s",
                        i + 1, batch->count, cause.text);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (memcmp(batch->proofs + earlier * bytes, made, bytes) == 0)
                return FAIL(why, STATUS_INVALID,
                            "proof %zu is a copy of proof %zu, so the daemon did not prove it",
                            i + 1, earlier + 1);
    }
    return STATUS_OK;
}
