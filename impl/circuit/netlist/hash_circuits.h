// Circuits that only hash, as netlists.
#pragma once

#include "circuit/netlist/netlist.h"

// The circuit of CIRCUIT_SHA256, for a message of at least one byte. `digest` gets 256 wires.
status sha256_netlist(netlist **made, net_wire *digest, const scalar_field *field, size_t bytes,
                      const allocator *memory, reason *why);
void sha256_values(scalar *values, const scalar_field *field, const uint8_t *message, size_t bytes);

// `count` hashes in a chain. Each takes the one before and private values, and the first only
// those.
status poseidon_netlist(netlist **made, const poseidon *spec, size_t count, reason *why);
