#include <string.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/threads.h"
#include "circuit/netlist/witness.h"

// Scratch space is a hint for each of a block's variables, and then a scalar for each, if it has
// any that are not bits.
static size_t hints_bytes(const net_block *rows) {
    return align_up(block_variables(rows) * sizeof(variable_hint), 64);
}

size_t step_scratch_bytes(const netlist *shape) {
    size_t most = 0;
    for (size_t i = 0; i < shape->block_count; i++) {
        const net_block *rows = shape->blocks[i];
        const size_t scalars =
            shape->gadgets[i].kind == GADGET_COMPRESS ? 0 : block_variables(rows);
        most = max_size(most, hints_bytes(rows) + align_up(scalars * sizeof(scalar), 64));
    }
    return most;
}

static void load_step(builder *local, const netlist *shape, const netlist_step *step,
                      const packed_witness *witness, scalar *variables) {
    const net_block *rows = shape->blocks[step->gadget];
    variable_hint *hints = local->hints;
    hints[VARIABLE_ONE].value = 1;
    for (size_t i = 1; i < rows->first_own; i++) {
        const net_wire operand = shape->operands[step->operands + i - 1];
        hints[i].value = wire_is_bit(operand) ? packed_bit(witness, operand) : VALUE_WIDE;
        if (!wire_is_bit(operand))
            local->out.assignment[i] = witness->scalars[operand.place / 2];
    }
    hints += rows->first_own;
    const scalar of_bit[] = {{{0}}, shape->field->one};
    const size_t bit_count = rows->own_bits;
    for (size_t first = 0; first < bit_count; first += 64) {
        uint64_t bits = witness->bits[step->bit_word + first / 64];
        for (size_t i = first, end = min_size(bit_count, first + 64); i < end; i++, bits >>= 1) {
            hints[i].value = bits & 1;
            variables[i] = of_bit[bits & 1];
        }
    }
    for (size_t i = bit_count; i < bit_count + rows->own_scalars; i++) {
        hints[i].value = VALUE_WIDE;
        local->out.assignment[rows->first_own + i] = variables[i] =
            witness->scalars[step->scalar + i - bit_count];
    }
}

static scalar evaluate_side(const builder *local, const flat_rows *rows, const cell *cells,
                            size_t count) {
    if (count == 1 && cells->code == CODE_ONE && local->hints[cells->which].value == VALUE_WIDE)
        return local->out.assignment[cells->which];
    scalar sum;
    if (!cells_evaluate_small(local->hints, &rows->constants, &sum, cells, cells + count))
        cells_evaluate_slowly(local, &rows->constants, &sum, cells, cells + count, rows->table);
    return sum;
}

static NOINLINE void evaluate_general_row(const builder *local, const flat_rows *rows,
                                          const cell *a, size_t row, const gadget *applied,
                                          scalar *const sides[SIDES]) {
    const uint32_t *lengths = &rows->lengths[SIDES * row];
    const cell *b = a + lengths[SIDE_A], *c = b + lengths[SIDE_B];
    const scalar product = evaluate_side(local, rows, c, lengths[SIDE_C]);
    sides[SIDE_A][row] = row_a_is_c(applied, b, lengths[SIDE_B])
                             ? product
                             : evaluate_side(local, rows, a, lengths[SIDE_A]);
    sides[SIDE_B][row] = evaluate_side(local, rows, b, lengths[SIDE_B]);
    sides[SIDE_C][row] = product;
}

void step_evaluate(const netlist *shape, const netlist_step *step, const packed_witness *witness,
                   void *scratch, scalar *variables, scalar *const sides[SIDES]) {
    const net_block *rows = shape->blocks[step->gadget];
    builder local;
    local.field = *shape->field;
    local.hints = scratch;
    local.out.assignment = (scalar *)((char *)scratch + hints_bytes(rows));
    load_step(&local, shape, step, witness, variables);

    const variable_hint *hints = local.hints;
    const scalar *small = rows->rows.constants.small;
    const uint32_t *general = rows->general_rows;
    const bit_row *row = rows->bit_rows;
    const truth_table *tables = rows->tables;
    scalar *a = sides[SIDE_A], *b = sides[SIDE_B], *c = sides[SIDE_C];
    for (size_t i = 0, count = rows->row_count; i < count; i++, row++) {
        if (row->table == GENERAL_ROW) {
            evaluate_general_row(&local, &rows->rows, rows->rows.cells + *general++, i,
                                 &shape->gadgets[step->gadget], sides);
            continue;
        }
        unsigned bits = 0;
        UNROLLED
        for (int k = BIT_ROW_WIRES - 1; k >= 0; k--)
            bits = 2 * bits + hints[row->wires[k]].value;
        const uint8_t *values = tables[row->table].values[bits];
        a[i] = small[values[SIDE_A]];
        b[i] = small[values[SIDE_B]];
        c[i] = small[values[SIDE_C]];
    }
}

typedef struct {
    const netlist *shape;
    const synthesis *out;
    packed_witness witness;
    char *scratch;
    size_t scratch_bytes; // for each thread
} evaluation;

// The first two tasks are the densities.
static void evaluate_share(void *opaque, size_t task, size_t thread) {
    const evaluation *job = opaque;
    const synthesis *out = job->out;
    if (task < SIDE_C) {
        netlist_density(job->shape, (row_side)task, out->density[task]);
        return;
    }
    const uint32_t *range = &job->shape->shares.starts[task - SIDE_C];
    for (size_t i = range[0]; i < range[1]; i++) {
        const netlist_step *step = &job->shape->steps[i];
        scalar *const sides[SIDES] = {out->sides[SIDE_A] + step->row,
                                      out->sides[SIDE_B] + step->row,
                                      out->sides[SIDE_C] + step->row};
        step_evaluate(job->shape, step, &job->witness, job->scratch + thread * job->scratch_bytes,
                      out->assignment + step->variable, sides);
    }
}

void netlist_synthesize(builder *work, const netlist *shape, const scalar *values, size_t threads,
                        const net_wire *hash) {
    const netlist_size *size = &shape->size;
    CHECK(work->variable_capacity >= size->variables && work->row_capacity >= size->rows);
    evaluation job = {shape, &work->out, .scratch_bytes = step_scratch_bytes(shape)};
    const size_t witness_bytes = packed_witness_bytes(shape);
    char *room = builder_allocate(work, witness_bytes + threads * job.scratch_bytes);
    if (!room)
        return;
    if (work->huge_pages && witness_bytes >= HUGE_PAGE_BYTES)
        pages_prefer_huge(room - (uintptr_t)room % page_size(), witness_bytes);
    job.scratch = room + witness_bytes;
    job.witness = packed_witness_compute(room, shape, values, threads);
    memcpy(work->out.assignment, values, size->inputs * sizeof *values);
    threads_run(threads, evaluate_share, &job, SIDE_C + shape->shares.count);
    work->out.variables = size->variables;
    work->out.rows = size->rows;
    for (size_t i = 0; hash && i < 8 * sizeof work->out.hash; i++)
        work->out.hash[i / 8] |= (uint8_t)(packed_bit(&job.witness, hash[i]) << (7 - i % 8));
    work->memory->free(room);
}
