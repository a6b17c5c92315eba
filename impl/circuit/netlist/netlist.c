#include "base/numbers.h"
#include "circuit/netlist/parts.h"

const netlist_size *netlist_size_of(const netlist *shape) {
    return &shape->size;
}

const scalar_field *netlist_field(const netlist *shape) {
    return shape->field;
}

circuit netlist_circuit(const netlist *shape, const scalar *values) {
    return (circuit){.kind = CIRCUIT_NETLIST,
                     .field = shape->field,
                     .witness = values,
                     .variables = shape->size.variables,
                     .inputs = shape->size.inputs,
                     .net = shape,
                     .steps = {shape->gadgets, shape->operands, shape->steps, shape->step_count}};
}

// Ors `count` bits from `first` on into those from `at` on, as many at a time as stay in one word.
static void or_bits(uint64_t *to, size_t at, const uint64_t *from, size_t first, size_t count) {
    while (count > 0) {
        const size_t taken = min_size(count, 64 - max_size(at % 64, first % 64));
        to[at / 64] |= (from[first / 64] >> first % 64 & UINT64_MAX >> (64 - taken)) << at % 64;
        at += taken;
        first += taken;
        count -= taken;
    }
}

void netlist_density(const netlist *shape, row_side side, uint64_t *density) {
    const size_t first_counted = side == SIDE_A ? shape->size.inputs : 0;
    for (const netlist_step *step = shape->steps; step < shape->steps + shape->step_count; step++) {
        const net_block *rows = shape->blocks[step->gadget];
        const uint64_t *local = rows->density[side];
        for (variable i = 0; i < rows->first_own; i++)
            if (local[i / 64] >> i % 64 & 1 && step_variable(shape, step, i) >= first_counted)
                density_set(density, step_variable(shape, step, i));
        or_bits(density, step->variable, local, rows->first_own,
                rows->own_bits + rows->own_scalars);
    }
}

void netlist_free_parts(netlist *shape) {
    const allocator *memory = shape->memory;
    for (size_t i = 0; i < shape->block_count; i++) {
        block_close(shape->blocks[i], memory);
        memory->free(shape->blocks[i]);
    }
    void *arrays[] = {shape->gadgets, shape->blocks,       shape->operands,
                      shape->steps,   shape->tasks.starts, shape->shares.starts};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory->free(arrays[i]);
}

void netlist_close(netlist *shape) {
    if (!shape)
        return;
    netlist_free_parts(shape);
    shape->memory->free(shape);
}
