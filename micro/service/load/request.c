#include "service/load/request.h"

#include <glib.h>

static ProtobufCBinaryData bytes_of(const void *bytes, size_t size) {
    return (ProtobufCBinaryData){size, (uint8_t *)bytes};
}

proof_request request_of(const proof_order *order) {
    proof_request request = CUZK__V1__SUBMIT_PROOF_REQUEST__INIT;
    request.proof_kind = kinds[order->kind].number;
    request.sector_size = order->sector_bytes;
    request.registered_proof = order->registered_proof;
    request.sector_number = order->sector_number;
    request.miner_id = order->context.miner_id;
    request.partition_index = (uint32_t)order->context.partition;
    if (order->kind == KIND_POREP) {
        request.vanilla_proof = bytes_of(order->parts->bytes, order->parts->size);
        return request;
    }
    request.n_vanilla_proofs = order->part_count;
    request.vanilla_proofs = g_new(ProtobufCBinaryData, order->part_count);
    for (size_t i = 0; i < order->part_count; i++)
        request.vanilla_proofs[i] = bytes_of(order->parts[i].bytes, order->parts[i].size);
    if (order->kind == KIND_SNAP) {
        request.comm_r_old = bytes_of(order->commitments[COMM_R_OLD], NODE_BYTES);
        request.comm_d_new = bytes_of(order->commitments[COMM_D_NEW], NODE_BYTES);
        request.comm_r_new = bytes_of(order->commitments[COMM_R_NEW], NODE_BYTES);
    } else {
        request.randomness = bytes_of(order->context.randomness, NODE_BYTES);
    }
    return request;
}
