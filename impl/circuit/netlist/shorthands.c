#include <string.h>

#include "base/numbers.h"
#include "circuit/netlist/writer.h"

void net_given(netlist_writer *writer, net_wire *results, size_t count) {
    net_apply(writer, results, count, (gadget){GADGET_GIVEN, .count = (uint32_t)count}, NULL,
              net_take_values(writer, count));
}

net_wire net_private(netlist_writer *writer) {
    net_wire given;
    net_given(writer, &given, 1);
    return given;
}

net_wire net_public(netlist_writer *writer) {
    net_wire input = net_input(writer), copy;
    net_apply(writer, &copy, 1, (gadget){GADGET_GIVEN, .count = 1}, NULL, input.which);
    net_equal(writer, input, copy);
    return copy;
}

void net_given_bits(netlist_writer *writer, net_wire *bits, size_t value, size_t first,
                    size_t count) {
    net_apply(writer, bits, count,
              (gadget){GADGET_GIVEN_BITS, .count = (uint32_t)count, .offset = (uint32_t)first},
              NULL, value);
}

net_wire net_compute(netlist_writer *writer, gadget_kind kind, const net_wire *operands,
                     size_t count) {
    net_wire result;
    net_apply(writer, &result, 1, (gadget){kind, (uint32_t)count}, operands, 0);
    return result;
}

net_wire net_sum(netlist_writer *writer, const net_wire *addends, size_t count) {
    net_wire sum;
    net_apply(writer, &sum, 1, (gadget){GADGET_SUM, (uint32_t)count, .factor = 1}, addends, 0);
    return sum;
}

net_wire net_hash(netlist_writer *writer, const poseidon *spec, const net_wire *operands) {
    net_wire hash;
    net_apply(writer, &hash, 1, (gadget){GADGET_POSEIDON, spec->width - 1, .hash = spec}, operands,
              0);
    return hash;
}

void net_equal(netlist_writer *writer, net_wire x, net_wire y) {
    net_apply(writer, NULL, 0, (gadget){GADGET_EQUAL, 2}, (const net_wire[]){x, y}, 0);
}

void net_bits_equal(netlist_writer *writer, const net_wire *bits, size_t count, net_wire number) {
    net_wire operands[RESULTS_MAX];
    CHECK(count < RESULTS_MAX);
    memcpy(operands, bits, count * sizeof *bits);
    operands[count] = number;
    net_apply(writer, NULL, 0, (gadget){GADGET_BITS_EQUAL, (uint32_t)count + 1}, operands, 0);
}

void net_sha256(netlist_writer *writer, net_wire digest[COMPRESS_STATE_BITS],
                const net_wire *message, size_t bits) {
    // A word's bits come highest first in the standard, and lowest first in the gadget.
    enum { MIRROR = WORD_BITS - 1, BLOCK_BITS = 8 * BLOCK_BYTES };
    net_wire operands[COMPRESS_OPERANDS];
    for (size_t i = 0; i < COMPRESS_STATE_BITS; i++)
        operands[i] = net_constant(initial_state[i / WORD_BITS] >> i % WORD_BITS & 1);
    const size_t padded_bits = sha256_padded_bits(bits);
    for (size_t first = 0; first < padded_bits; first += BLOCK_BITS) {
        for (size_t i = first; i < first + BLOCK_BITS; i++)
            operands[COMPRESS_STATE_BITS + ((i - first) ^ MIRROR)] =
                i < bits ? message[i] : net_constant(sha256_padding_bit(i, bits));
        net_apply(writer, operands, COMPRESS_STATE_BITS,
                  (gadget){GADGET_COMPRESS, COMPRESS_OPERANDS}, operands, 0);
    }
    for (size_t i = 0; i < COMPRESS_STATE_BITS; i++)
        digest[i] = operands[i ^ MIRROR];
}
