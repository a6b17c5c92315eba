// A netlist as a GPU reads it: enough to unpack a witness and to evaluate a and b, in a few bytes
// for each step where matrices take eight for each term.
#pragma once

#include "ntt/matrices.h"

BEGIN_C

typedef struct netlist netlist;

typedef struct {
    uint32_t block_row; // its block's first, among all the blocks' rows
    uint32_t first_own; // the block numbers the constant and then its operands below this
    uint32_t operands;  // its first in that list
    uint32_t own_bits, bit_word, scalar; // as in the netlist
} card_step;

// The first step makes the inputs, and the last ones are the rows that a key adds for them.
typedef struct {
    size_t step_count, operand_count, rows, variables;
    size_t packed_scalars, packed_bytes;    // of a packed witness, whose bits follow its scalars
    matrices blocks;                        // A and B of each in turn, over its own numbering
    uint32_t *first_rows, *first_variables; // of each step
    card_step *steps;
    variable *operands;
    memory_block memory;
} card_netlist;

// On the card, or a little more. The packed witness is not counted.
size_t card_netlist_bytes(const netlist *shape);
status card_netlist_open(card_netlist *made, const netlist *shape, reason *why);
// A zeroed one is ignored.
void card_netlist_close(card_netlist *made);

// A quotient that is opened with such a plan evaluates its rows from it.
typedef struct {
    // Keeps nothing of `shape`. The witness goes to `room`, by way of `staging`, which is the
    // caller's again on return from `load`. Both may be NULL.
    status (*open)(void **plan, const card_netlist *shape, void *room, void *staging, reason *why);
    // From a packed witness on the host to a plain one, which lasts until the next call.
    status (*load)(void *plan, const scalar **resident, const void *packed, reason *why);
    void (*close)(void *plan);
} netlist_table;

END_C
