#include "circuit/netlist/writer.h"

#include <string.h>

#include "base/numbers.h"

// Enough for threads to fault different huge pages.
enum { SHARE_ROWS = 1 << 17 };

// `array` points to a pointer of any type.
static bool make_room(netlist_writer *writer, void *array, size_t *capacity, size_t count,
                      size_t size) {
    if (count <= *capacity || writer->failed)
        return !writer->failed;
    void *elements;
    memcpy(&elements, array, sizeof elements);
    elements = writer->made.memory->realloc(elements, 2 * count * size);
    writer->failed = !elements;
    if (!elements)
        return false;
    memcpy(array, &elements, sizeof elements);
    *capacity = 2 * count;
    return true;
}

// Also writes the end of the last range.
static void start_range(netlist_writer *writer, step_ranges *ranges, size_t step, bool is_end) {
    if (!make_room(writer, &ranges->starts, &ranges->capacity, ranges->count + 1,
                   sizeof *ranges->starts))
        return;
    ranges->starts[ranges->count] = (uint32_t)step;
    ranges->count += !is_end;
}

void net_begin(netlist_writer *writer, const scalar_field *field, size_t inputs,
               const allocator *memory) {
    *writer = (netlist_writer){.made = {.size = {inputs, inputs, .values = inputs},
                                        .field = field,
                                        .memory = memory,
                                        .bit_words = 1,
                                        .scalars = inputs},
                               .inputs_taken = 1};
    // So that even a circuit without operands has a list of them.
    make_room(writer, &writer->made.operands, &writer->operand_capacity, 1, sizeof(net_wire));
}

status net_end(netlist_writer *writer, netlist **made, reason *why) {
    netlist *shape = &writer->made;
    for (size_t step = 0, next_row = 0; step < shape->step_count; step++) {
        if (shape->steps[step].row >= next_row) {
            start_range(writer, &shape->shares, step, false);
            next_row = shape->steps[step].row + SHARE_ROWS;
        }
    }
    start_range(writer, &shape->shares, shape->step_count, true);
    start_range(writer, &shape->tasks, shape->step_count, true);
    *made = writer->failed ? NULL : shape->memory->malloc(sizeof **made);
    if (!*made) {
        netlist_free_parts(shape);
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the circuit, after %zu rows",
                    shape->size.rows);
    }
    CHECK(writer->inputs_taken == shape->size.inputs);
    **made = *shape;
    return STATUS_OK;
}

void net_begin_task(netlist_writer *writer) {
    start_range(writer, &writer->made.tasks, writer->made.step_count, false);
}

net_wire net_input(netlist_writer *writer) {
    const variable which = (variable)writer->inputs_taken++;
    CHECK(which < writer->made.size.inputs);
    return (net_wire){which, 2 * which + 1};
}

size_t net_take_values(netlist_writer *writer, size_t count) {
    return (writer->made.size.values += count) - count;
}

static operand_kind kind_of(net_wire operand) {
    return !wire_is_bit(operand)           ? OPERAND_SCALAR
           : operand.which != VARIABLE_ONE ? OPERAND_BIT
           : operand.place == PLACE_TRUE   ? OPERAND_TRUE
                                           : OPERAND_FALSE;
}

static bool is_same_gadget(const gadget *a, const gadget *b) {
    return a->kind == b->kind && a->operands == b->operands && a->count == b->count &&
           a->offset == b->offset && a->factor == b->factor && a->hash == b->hash;
}

// Gives its index, and records it if it is new.
static size_t find_block(netlist_writer *writer, const gadget *applied, const net_wire *operands) {
    netlist *shape = &writer->made;
    uint8_t kinds[COMPRESS_OPERANDS];
    for (size_t i = 0; i < applied->operands; i++)
        kinds[i] = (uint8_t)kind_of(operands[i]);
    const size_t count = shape->block_count;
    for (size_t i = count; i-- > 0;)
        if (is_same_gadget(&shape->gadgets[i], applied) &&
            memcmp(shape->blocks[i]->operand_kinds, kinds, applied->operands) == 0)
            return i;
    if (!make_room(writer, &shape->gadgets, &writer->gadget_capacity, count + 1, sizeof(gadget)) ||
        !make_room(writer, &shape->blocks, &writer->block_capacity, count + 1, sizeof(net_block *)))
        return 0;
    net_block *added = shape->memory->calloc(1, sizeof *added);
    if (added) {
        memcpy(added->operand_kinds, kinds, applied->operands);
        shape->gadgets[count] = *applied;
        shape->blocks[shape->block_count++] = added;
    }
    writer->failed = !added || !block_open(added, applied, shape->field, shape->memory);
    return count;
}

static variable first_variable_of(const netlist *shape, size_t step) {
    return step < shape->step_count ? shape->steps[step].variable : (variable)shape->size.variables;
}

static void check_task(const netlist *shape, const net_wire *operands, size_t count) {
    const step_ranges *tasks = &shape->tasks;
    if (tasks->count == 0)
        return;
    const variable shared_end = first_variable_of(shape, tasks->starts[0]),
                   own_start = first_variable_of(shape, tasks->starts[tasks->count - 1]);
    for (size_t i = 0; i < count; i++)
        CHECK((operands[i].which < shared_end || operands[i].which >= own_start) &&
              "a task reads another's result");
}

static net_wire result_wire(const netlist_step *step, const net_block *rows, variable local) {
    CHECK(local >= rows->first_own && "a gadget has only constants to work on");
    const uint32_t own = local - (uint32_t)rows->first_own;
    return (net_wire){step->variable + own,
                      own < rows->own_bits
                          ? 2 * (64 * step->bit_word + own)
                          : 2 * (step->scalar + own - (uint32_t)rows->own_bits) + 1};
}

static void count_step(netlist *shape, const net_block *rows) {
    shape->size.variables += rows->own_bits + rows->own_scalars;
    shape->size.rows += rows->row_count;
    for (row_side side = SIDE_A; side < SIDES; side++)
        shape->size.terms[side] += rows->terms[side];
    shape->bit_words += divide_up(rows->own_bits, 64);
    shape->scalars += rows->own_scalars;
    CHECK(shape->size.rows <= UINT32_MAX && 64 * shape->bit_words + shape->scalars <= INT32_MAX);
}

void net_apply(netlist_writer *writer, net_wire *results, size_t count, gadget applied,
               const net_wire *operands, size_t value) {
    netlist *shape = &writer->made;
    CHECK(applied.operands <= (applied.kind == GADGET_COMPRESS ? COMPRESS_OPERANDS : RESULTS_MAX));
    CHECK(count <= RESULTS_MAX);
    const size_t index = writer->failed ? 0 : find_block(writer, &applied, operands);
    if (!make_room(writer, &shape->operands, &writer->operand_capacity,
                   shape->operand_count + applied.operands, sizeof(net_wire)) ||
        !make_room(writer, &shape->steps, &writer->step_capacity, shape->step_count + 1,
                   sizeof(netlist_step))) {
        for (size_t i = 0; i < count; i++)
            results[i] = net_constant(false);
        return;
    }
    check_task(shape, operands, applied.operands);
    const net_block *rows = shape->blocks[index];
    const netlist_step step = {(uint32_t)index,
                               (uint32_t)shape->operand_count,
                               (uint32_t)value,
                               (uint32_t)shape->size.variables,
                               (uint32_t)shape->size.rows,
                               (uint32_t)shape->bit_words,
                               (uint32_t)shape->scalars};
    shape->steps[shape->step_count++] = step;
    // Before the results, which may overwrite them.
    for (size_t i = 0; i < applied.operands; i++)
        shape->operands[shape->operand_count++] = operands[i];
    count_step(shape, rows);
    CHECK(count == rows->result_count);
    for (size_t i = 0; i < count; i++)
        results[i] = result_wire(&step, rows, rows->results[i]);
}
