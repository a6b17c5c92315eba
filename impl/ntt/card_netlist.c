#include "ntt/card_netlist.h"

#include "base/numbers.h"
#include "circuit/netlist/witness.h"

static card_netlist sized_for(const netlist *shape) {
    const size_t inputs = shape->size.inputs;
    card_netlist made = {1 + shape->step_count + inputs,
                         shape->operand_count + inputs,
                         shape->size.rows + inputs,
                         shape->size.variables,
                         shape->scalars,
                         packed_witness_bytes(shape),
                         .blocks.size = {.rows = 1, .terms[SIDE_A] = 1, .coefficients = 1}};
    matrices_size *size = &made.blocks.size;
    for (size_t i = 0; i < shape->block_count; i++) {
        const net_block *rows = shape->blocks[i];
        size->rows += rows->row_count;
        size->terms[SIDE_A] += rows->terms[SIDE_A] + rows->terms[SIDE_C];
        size->terms[SIDE_B] += rows->terms[SIDE_B];
        size->coefficients += rows->rows.table_count;
    }
    return made;
}

static uint32_t *lay_out(card_netlist *made, size_t blocks) {
    made->first_rows = memory_take(&made->memory, made->step_count, sizeof(uint32_t));
    made->first_variables = memory_take(&made->memory, made->step_count, sizeof(uint32_t));
    made->steps = memory_take(&made->memory, made->step_count, sizeof(card_step));
    made->operands = memory_take(&made->memory, made->operand_count, sizeof(variable));
    return memory_take(&made->memory, blocks + 1, sizeof(uint32_t));
}

size_t card_netlist_bytes(const netlist *shape) {
    card_netlist sizing = sized_for(shape);
    lay_out(&sizing, shape->block_count);
    return sizing.memory.used + matrices_bytes(&sizing.blocks.size);
}

static void append_side(matrices *to, row_side side, coefficient_pool *pool, const netlist *shape,
                        const flat_rows *from, const cell *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const scalar value = flat_coefficient(from, shape->field, cells[i].code);
        to->of[side].terms[to->size.terms[side]++] =
            (matrix_term){cells[i].which, pool_place(pool, &value)};
    }
    to->of[side].starts[to->size.rows + 1] = (uint32_t)to->size.terms[side];
}

// With C in the place of A wherever that is known to be equal, no row is long enough to hold up
// the card. The last block has the one row of an input.
static status copy_blocks(matrices *to, uint32_t *block_rows, const netlist *shape, reason *why) {
    coefficient_pool pool = {0};
    to->size = (matrices_size){0};
    for (size_t i = 0; i < shape->block_count; i++) {
        const flat_rows *from = &shape->blocks[i]->rows;
        const cell *a = from->cells;
        block_rows[i] = (uint32_t)to->size.rows;
        for (size_t list = 0; list < from->length_count; list += SIDES, to->size.rows++) {
            const uint32_t *lengths = &from->lengths[list];
            const cell *b = a + lengths[SIDE_A], *c = b + lengths[SIDE_B];
            const bool swaps = row_a_is_c(&shape->gadgets[i], b, lengths[SIDE_B]);
            append_side(to, SIDE_A, &pool, shape, from, swaps ? c : a,
                        lengths[swaps ? SIDE_C : SIDE_A]);
            append_side(to, SIDE_B, &pool, shape, from, b, lengths[SIDE_B]);
            a = c + lengths[SIDE_C];
        }
    }
    block_rows[shape->block_count] = (uint32_t)to->size.rows++;
    to->of[SIDE_A].terms[to->size.terms[SIDE_A]++] =
        (matrix_term){1, pool_place(&pool, &shape->field->one)};
    for (row_side side = SIDE_A; side < SIDE_C; side++)
        to->of[side].starts[to->size.rows] = (uint32_t)to->size.terms[side];
    return pool_hand_over(&pool, to, why);
}

static void copy_steps(const card_netlist *made, const uint32_t *block_rows, const netlist *shape) {
    for (size_t i = 0; i < shape->operand_count; i++)
        made->operands[i] = shape->operands[i].which;
    size_t next = 1;
    for (size_t i = 0; i < shape->step_count; i++, next++) {
        const netlist_step *step = &shape->steps[i];
        const net_block *rows = shape->blocks[step->gadget];
        made->first_rows[next] = step->row;
        made->first_variables[next] = step->variable;
        made->steps[next] = (card_step){block_rows[step->gadget], (uint32_t)rows->first_own,
                                        step->operands,           (uint32_t)rows->own_bits,
                                        step->bit_word,           step->scalar};
    }
    for (variable input = 0; input < shape->size.inputs; input++, next++) {
        const uint32_t operand = (uint32_t)shape->operand_count + input;
        made->operands[operand] = input;
        made->first_rows[next] = (uint32_t)shape->size.rows + input;
        made->first_variables[next] = (uint32_t)shape->size.variables;
        made->steps[next] = (card_step){block_rows[shape->block_count], 2, operand};
    }
}

status card_netlist_open(card_netlist *made, const netlist *shape, reason *why) {
    *made = sized_for(shape);
    lay_out(made, shape->block_count);
    if (memory_open(&made->memory, "the circuit's steps", why) != STATUS_OK) {
        *made = (card_netlist){0};
        return STATUS_NO_MEMORY;
    }
    uint32_t *block_rows = lay_out(made, shape->block_count);
    status outcome = matrices_open(&made->blocks, &made->blocks.size, why);
    if (outcome == STATUS_OK)
        outcome = copy_blocks(&made->blocks, block_rows, shape, why);
    if (outcome == STATUS_OK)
        copy_steps(made, block_rows, shape);
    else
        card_netlist_close(made);
    return outcome;
}

void card_netlist_close(card_netlist *made) {
    matrices_close(&made->blocks);
    memory_close(made->memory);
    *made = (card_netlist){0};
}
