// Writes a netlist, a gadget at a time. Once memory has run out the calls do nothing and give
// constants, so a circuit needs no error paths.
//
// The operands of one step are distinct variables, but for constants in a number's bits or a
// compression.
#pragma once

#include "circuit/netlist/parts.h"

typedef struct {
    netlist made;
    size_t inputs_taken;
    size_t gadget_capacity, block_capacity, operand_capacity, step_capacity;
    bool failed;
} netlist_writer;

// `inputs` counts the constant 1. `field` must outlive the netlist, and so must any hash in it.
void net_begin(netlist_writer *writer, const scalar_field *field, size_t inputs,
               const allocator *memory);
// On failure nothing is left to free.
status net_end(netlist_writer *writer, netlist **made, reason *why);

// The steps from here to the next call read only each other's results, and those from before the
// first call. So tasks are computed side by side.
void net_begin_task(netlist_writer *writer);

static inline net_wire net_constant(bool value) {
    return (net_wire){VARIABLE_ONE, value ? PLACE_TRUE : PLACE_FALSE};
}

// The next input, whose `which` is also its place among the values.
net_wire net_input(netlist_writer *writer);
// The place of the next of `count` private values, for gadgets that read them.
size_t net_take_values(netlist_writer *writer, size_t count);

// Any gadget. Gives its `count` results.
void net_apply(netlist_writer *writer, net_wire *results, size_t count, gadget applied,
               const net_wire *operands, size_t value);

// Shorthands for the gadgets of steps.h.

// The next private values, as variables.
void net_given(netlist_writer *writer, net_wire *results, size_t count);
net_wire net_private(netlist_writer *writer);
// A variable that equals the next input.
net_wire net_public(netlist_writer *writer);
void net_given_bits(netlist_writer *writer, net_wire *bits, size_t value, size_t first,
                    size_t count);
// For a gadget that needs only its operands, and has one result.
net_wire net_compute(netlist_writer *writer, gadget_kind kind, const net_wire *operands,
                     size_t count);
net_wire net_sum(netlist_writer *writer, const net_wire *addends, size_t count);
net_wire net_hash(netlist_writer *writer, const poseidon *spec, const net_wire *operands);
void net_equal(netlist_writer *writer, net_wire x, net_wire y);
void net_bits_equal(netlist_writer *writer, const net_wire *bits, size_t count, net_wire number);

// Pads and hashes a message of which some bit in the first block is a variable. Bits are in the
// standard's order, the highest of each byte first.
void net_sha256(netlist_writer *writer, net_wire digest[COMPRESS_STATE_BITS],
                const net_wire *message, size_t bits);
