// A circuit as data: a list of steps, each of which runs one gadget on the results of earlier ones.
// Every container can run it, so a circuit is written and compiled only once.
#pragma once

#include "circuit/poseidon/poseidon.h"
#include "lc/builder.h"

typedef enum {
    GADGET_GIVEN,      // `count` variables, from the circuit's values
    GADGET_GIVEN_BITS, // `count` bits of one of the circuit's values, from bit `offset` up
    GADGET_UNPACK,     // x -> all its bits, under the row 0 * 0 = bits - x
    GADGET_SPLIT,      // the same, under the row bits * 1 = x
    GADGET_PACK,       // bits -> their number
    GADGET_SUM,        // x... -> `factor` times their sum, plus `offset`
    GADGET_PRODUCT,    // x, y -> x y
    GADGET_PICK,       // bit, x, y -> x if the bit is set, and otherwise y
    GADGET_INSERT,     // x, 1 or 7 others, 1 or 3 bits -> the others, with x at that place
    GADGET_POSEIDON,   // x... -> their hash
    GADGET_COMPRESS,   // SHA-256's 256 bits of state, 512 of message -> the next state
    // Only the rows of these two can fail to hold.
    GADGET_EQUAL,      // x, y
    GADGET_BITS_EQUAL, // bits, x
} gadget_kind;

// Numbers are listed from their lowest bit, and so is each 32-bit word of SHA-256.
typedef struct {
    gadget_kind kind;
    uint32_t operands, count, offset, factor;
    const poseidon *hash;
} gadget;

enum { COMPRESS_STATE_BITS = 256, COMPRESS_OPERANDS = 768, RESULTS_MAX = 256 };

// A variable or a constant, and where a packed witness has its value.
typedef struct {
    variable which; // VARIABLE_ONE for both constants
    uint32_t place; // twice its index among the bits, or one more than twice that among the rest
} net_wire;

// The witness's first two bits.
enum { PLACE_FALSE = 0, PLACE_TRUE = 2 };

static inline bool wire_is_bit(net_wire of) {
    return of.place % 2 == 0;
}

typedef struct {
    uint32_t gadget, operands, value; // its first in each list
    uint32_t variable, row;           // the first that it adds
    uint32_t bit_word, scalar;        // where its variables are in a packed witness
} netlist_step;

typedef struct {
    const gadget *gadgets;
    const net_wire *operands;
    const netlist_step *steps;
    size_t count;
} step_list;
