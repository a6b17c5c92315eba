#include "circuit/netlist/block.h"

#include <stdlib.h>
#include <string.h>

static bool is_bit(const net_block *of, variable which) {
    return which < of->first_own ? of->operand_kinds[which - 1] != OPERAND_SCALAR
                                 : which < of->first_own + of->own_bits;
}

// Gives false unless the row is one of a few bits with small sums.
static bool read_bit_row(const net_block *of, bit_row *row, truth_table *table, const cell *cells,
                         const uint32_t lengths[SIDES]) {
    size_t wires = 0;
    memset(table->coefficients, 0, sizeof table->coefficients);
    for (row_side side = SIDE_A; side < SIDES; side++) {
        int32_t reach = 0;
        for (const cell *end = cells + lengths[side]; cells < end; cells++) {
            const int32_t amount = code_mantissa(cells->code);
            if (cells->code & CODE_LOW_BITS || (reach += abs(amount)) > SMALL_SUM_MAX)
                return false;
            if (cells->which == VARIABLE_ONE) {
                table->coefficients[side][0] = (int8_t)amount;
                continue;
            }
            size_t slot = 0;
            while (slot < wires && row->wires[slot] != cells->which)
                slot++;
            if (slot == BIT_ROW_WIRES || !is_bit(of, cells->which))
                return false;
            wires += slot == wires;
            row->wires[slot] = (uint16_t)cells->which;
            table->coefficients[side][1 + slot] = (int8_t)amount;
        }
    }
    return true;
}

static void fill_table(truth_table *table) {
    for (unsigned bits = 0; bits < COUNT_OF(table->values); bits++) {
        for (row_side side = SIDE_A; side < SIDES; side++) {
            int total = SMALL_SUM_MAX + table->coefficients[side][0];
            for (unsigned i = 0; i < BIT_ROW_WIRES; i++)
                total += bits >> i & 1 ? table->coefficients[side][1 + i] : 0;
            table->values[bits][side] = (uint8_t)total;
        }
    }
}

static bool intern_table(net_block *made, bit_row *row, const truth_table *wanted,
                         const allocator *memory) {
    size_t at = 0;
    while (at < made->table_count && memcmp(made->tables[at].coefficients, wanted->coefficients,
                                            sizeof wanted->coefficients) != 0)
        at++;
    row->table = (uint16_t)at;
    if (at < made->table_count)
        return true;
    truth_table *tables = memory->realloc(made->tables, (at + 1) * sizeof *tables);
    if (!tables)
        return false;
    made->tables = tables;
    tables[made->table_count++] = *wanted;
    fill_table(&tables[at]);
    return true;
}

bool block_open(net_block *made, const gadget *applied, const scalar_field *field,
                const allocator *memory) {
    if (!block_record(made, applied, field, memory))
        return false;
    CHECK(block_variables(made) <= UINT16_MAX && made->row_count < GENERAL_ROW);
    made->bit_rows = memory->calloc(made->row_count + 1, sizeof *made->bit_rows);
    made->general_rows = memory->malloc((made->row_count + 1) * sizeof *made->general_rows);
    if (!made->bit_rows || !made->general_rows)
        return false;
    uint32_t first = 0, *general = made->general_rows;
    truth_table table = {0};
    for (size_t i = 0; i < made->row_count; i++) {
        const uint32_t *lengths = &made->rows.lengths[SIDES * i];
        bit_row *row = &made->bit_rows[i];
        if (!read_bit_row(made, row, &table, made->rows.cells + first, lengths)) {
            row->table = GENERAL_ROW;
            *general++ = first;
        } else if (!intern_table(made, row, &table, memory)) {
            return false;
        }
        for (row_side side = SIDE_A; side < SIDES; side++) {
            first += lengths[side];
            made->terms[side] += lengths[side];
        }
    }
    return true;
}

void block_close(net_block *made, const allocator *memory) {
    flat_close(&made->rows, memory);
    void *arrays[] = {made->density[SIDE_A], made->density[SIDE_B], made->bit_rows,
                      made->general_rows, made->tables};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory->free(arrays[i]);
}
