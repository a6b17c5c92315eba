// The inside of a netlist, for the code that evaluates it or copies its rows.
#pragma once

#include "circuit/netlist/block.h"
#include "circuit/netlist/netlist.h"

// Steps [starts[i], starts[i + 1]) for each i below `count`.
typedef struct {
    uint32_t *starts;
    size_t count, capacity;
} step_ranges;

struct netlist {
    netlist_size size;
    const scalar_field *field;
    const allocator *memory;

    gadget *gadgets;
    net_block **blocks; // one for each gadget
    net_wire *operands;
    netlist_step *steps;
    size_t block_count, operand_count, step_count;

    // The steps before the first task come first. After them each task reads no other's results.
    step_ranges tasks;
    step_ranges shares; // all the steps, in pieces of about equal rows

    size_t bit_words, scalars; // in a packed witness, whose first scalars are the inputs
};

void netlist_free_parts(netlist *shape);

// The variable that a step's block knows as `local`.
static inline variable step_variable(const netlist *shape, const netlist_step *step,
                                     variable local) {
    const size_t first_own = 1 + (size_t)shape->gadgets[step->gadget].operands;
    return local >= first_own      ? step->variable + (variable)(local - first_own)
           : local == VARIABLE_ONE ? VARIABLE_ONE
                                   : shape->operands[step->operands + local - 1].which;
}
