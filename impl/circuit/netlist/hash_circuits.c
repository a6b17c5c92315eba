#include "circuit/netlist/hash_circuits.h"

#include "base/numbers.h"
#include "circuit/netlist/writer.h"

// Each value holds this many of the message's bits, the first of them lowest.
enum { VALUE_BITS = 128 };

status sha256_netlist(netlist **made, net_wire *digest, const scalar_field *field, size_t bytes,
                      const allocator *memory, reason *why) {
    const size_t bits = 8 * bytes;
    net_wire *message = memory->malloc(bits * sizeof *message);
    if (!message)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for a message of %zu bytes", bytes);
    netlist_writer writer;
    net_begin(&writer, field, 1, memory);
    for (size_t first = 0; first < bits; first += VALUE_BITS)
        net_given_bits(&writer, message + first, net_take_values(&writer, 1), 0,
                       min_size(bits - first, VALUE_BITS));
    net_sha256(&writer, digest, message, bits);
    memory->free(message);
    return net_end(&writer, made, why);
}

void sha256_values(scalar *values, const scalar_field *field, const uint8_t *message,
                   size_t bytes) {
    *values++ = field->one;
    for (size_t first = 0; first < 8 * bytes; first += VALUE_BITS) {
        scalar plain = {{0}};
        for (size_t i = 0; i < min_size(8 * bytes - first, VALUE_BITS); i++)
            plain.limbs[i / 64] |= (uint64_t)(message[(first + i) / 8] >> (7 - i % 8) & 1)
                                   << i % 64;
        scalar_from_plain(field, values++, &plain);
    }
}

status poseidon_netlist(netlist **made, const poseidon *spec, size_t count, reason *why) {
    netlist_writer writer;
    net_begin(&writer, &spec->field, 1, &system_allocator);
    net_wire operands[POSEIDON_ARITY_MAX] = {net_private(&writer)};
    for (size_t i = 0; i < count; i++) {
        net_given(&writer, operands + 1, spec->width - 2);
        operands[0] = net_hash(&writer, spec, operands);
    }
    return net_end(&writer, made, why);
}
