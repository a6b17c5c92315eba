#include "ref/lc/netlist.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "ref/lc/script.h"

// Room to evaluate any one step.
typedef struct {
    void *scratch;
    scalar *variables, *sides[SIDES];
} step_room;

static step_room take_room(memory_block *memory, const netlist *shape) {
    size_t most = 0;
    for (size_t i = 0; i < shape->block_count; i++)
        most = max_size(most,
                        max_size(block_variables(shape->blocks[i]), shape->blocks[i]->row_count));
    step_room room = {memory_take(memory, step_scratch_bytes(shape), 1)};
    room.variables = memory_take(memory, most, sizeof(scalar));
    for (row_side side = SIDE_A; side < SIDES; side++)
        room.sides[side] = memory_take(memory, most, sizeof(scalar));
    return room;
}

typedef struct {
    const ref_field *field;
    const netlist *shape;
    const packed_witness *witness;
    memory_block memory;
    uint64_t *density;
    size_t *failing_rows; // the first in each share, plus one
    step_room rooms[THREADS_MAX];
    fingerprint total;
} survey;

static void lay_out_survey(survey *job, size_t threads) {
    const netlist *shape = job->shape;
    job->density = memory_take(&job->memory, shape->size.variables / 64 + 1, sizeof(uint64_t));
    job->failing_rows = memory_take(&job->memory, shape->shares.count, sizeof(size_t));
    for (size_t i = 0; i < threads; i++)
        job->rooms[i] = take_room(&job->memory, shape);
}

static void survey_share(void *opaque, size_t share, size_t thread) {
    survey *job = opaque;
    const netlist *shape = job->shape;
    const step_room *room = &job->rooms[thread];
    fingerprint part = {0};
    for (size_t i = shape->shares.starts[share]; i < shape->shares.starts[share + 1]; i++) {
        const netlist_step *step = &shape->steps[i];
        const net_block *rows = shape->blocks[step->gadget];
        step_evaluate(shape, step, job->witness, room->scratch, room->variables, room->sides);
        part.witness += fingerprint_of_values(step->variable, room->variables,
                                              rows->own_bits + rows->own_scalars);
        for (row_side side = SIDE_A; side < SIDES; side++)
            part.values[side] +=
                fingerprint_of_values(step->row, room->sides[side], rows->row_count);
        const size_t held = ref_rows_that_hold(job->field, room->sides, rows->row_count);
        if (held < rows->row_count && job->failing_rows[share] == 0)
            job->failing_rows[share] = step->row + held + 1;
    }
    fingerprint_add(&job->total, &part);
}

status ref_netlist_survey(fingerprint *found, const ref_field *field, const netlist *shape,
                          const packed_witness *witness, reason *why) {
    const size_t threads = max_size(min_size(threads_available(), shape->shares.count), 1);
    survey job = {field, shape, witness};
    lay_out_survey(&job, threads);
    if (memory_open(&job.memory, "checking the circuit", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out_survey(&job, threads);
    job.total.witness = fingerprint_of_values(0, witness->scalars, shape->size.inputs);
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        memset(job.density, 0, divide_up(shape->size.variables, 64) * sizeof(uint64_t));
        netlist_density(shape, side, job.density);
        job.total.density[side] = fingerprint_of_density(job.density, shape->size.variables);
    }
    threads_run(threads, survey_share, &job, shape->shares.count);
    *found = job.total;
    size_t failing = 0;
    for (size_t share = 0; share < shape->shares.count && failing == 0; share++)
        failing = job.failing_rows[share];
    memory_close(job.memory);
    return failing == 0 ? STATUS_OK
                        : ref_row_fails(why, STATUS_INVALID, failing - 1, shape->size.rows);
}

uint64_t ref_packed_digest(const netlist *shape, const packed_witness *witness) {
    uint64_t sum = fingerprint_of_values(0, witness->scalars, shape->scalars);
    for (size_t i = 0; i < shape->bit_words; i++)
        sum += fingerprint_part(shape->scalars + i, &(scalar){{witness->bits[i]}});
    return sum;
}

typedef struct {
    const netlist *shape;
    memory_block memory;
    size_t *firsts;       // of each block among the coefficients
    scalar *coefficients; // for each cell of each block
    fingerprint total;
} term_sum;

static void lay_out_terms(term_sum *job) {
    size_t cells = 0;
    for (size_t i = 0; i < job->shape->block_count; i++)
        cells += job->shape->blocks[i]->rows.cell_count;
    job->firsts = memory_take(&job->memory, job->shape->block_count + 1, sizeof *job->firsts);
    job->coefficients = memory_take(&job->memory, cells, sizeof *job->coefficients);
}

static void sum_terms(void *opaque, size_t share, size_t thread) {
    term_sum *job = opaque;
    const netlist *shape = job->shape;
    (void)thread;
    fingerprint part = {0};
    for (size_t i = shape->shares.starts[share]; i < shape->shares.starts[share + 1]; i++) {
        const netlist_step *step = &shape->steps[i];
        const flat_rows *rows = &shape->blocks[step->gadget]->rows;
        const scalar *coefficients = job->coefficients + job->firsts[step->gadget];
        for (size_t list = 0, k = 0; list < rows->length_count; list++)
            for (const size_t end = k + rows->lengths[list]; k < end; k++)
                part.matrices[list % SIDES] += fingerprint_term(
                    step->row + list / SIDES, step_variable(shape, step, rows->cells[k].which),
                    &coefficients[k]);
    }
    fingerprint_add(&job->total, &part);
}

status ref_netlist_matrices(fingerprint *found, const netlist *shape, reason *why) {
    term_sum job = {shape};
    lay_out_terms(&job);
    if (memory_open(&job.memory, "the circuit's coefficients", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out_terms(&job);
    for (size_t i = 0; i < shape->block_count; i++) {
        const flat_rows *rows = &shape->blocks[i]->rows;
        for (size_t k = 0; k < rows->cell_count; k++)
            job.coefficients[job.firsts[i] + k] =
                flat_coefficient(rows, shape->field, rows->cells[k].code);
        job.firsts[i + 1] = job.firsts[i] + rows->cell_count;
    }
    threads_run(threads_available(), sum_terms, &job, shape->shares.count);
    memcpy(found->matrices, job.total.matrices, sizeof found->matrices);
    memory_close(job.memory);
    return STATUS_OK;
}

// The model runs the step as a circuit of its own, whose inputs are the operands.
static status compare_step(const netlist *shape, const netlist_step *step, const scalar *values,
                           const packed_witness *witness, const step_room *room, reason *why) {
    const gadget *applied = &shape->gadgets[step->gadget];
    const size_t inputs = 1 + (size_t)applied->operands;
    scalar own_values[1 + COMPRESS_OPERANDS + RESULTS_MAX] = {shape->field->one};
    net_wire operands[COMPRESS_OPERANDS];
    for (variable i = 1; i < inputs; i++) {
        const net_wire operand = shape->operands[step->operands + i - 1];
        own_values[i] = packed_scalar(witness, shape->field, operand);
        operands[i - 1] = operand.which == VARIABLE_ONE ? operand : (net_wire){i};
    }
    memcpy(own_values + inputs, values + step->value,
           (applied->kind == GADGET_GIVEN ? applied->count : 1) * sizeof *values);
    const circuit alone = {
        .kind = CIRCUIT_NETLIST,
        .field = shape->field,
        .witness = own_values,
        .inputs = inputs,
        .steps = {applied, operands, &(netlist_step){.value = (uint32_t)inputs}, 1}};
    synthesis expected;
    status outcome = ref_lc_expect(&expected, &alone, why);
    if (outcome != STATUS_OK)
        return outcome;

    const net_block *rows = shape->blocks[step->gadget];
    memcpy(room->variables, own_values, inputs * sizeof(scalar));
    step_evaluate(shape, step, witness, room->scratch, room->variables + inputs, room->sides);
    // The densities are left to the tests, since those of inputs follow other rules.
    synthesis made = expected;
    made.variables = block_variables(rows);
    made.rows = rows->row_count;
    made.assignment = room->variables;
    memcpy(made.sides, room->sides, sizeof made.sides);
    reason difference;
    if (ref_synthesis_compare(&made, &expected, &difference) != STATUS_OK)
        outcome = FAIL(why, STATUS_FAULT, "in the gadget that starts at row %u, %s", step->row,
                       difference.text);
    synthesis_free(&expected, &system_allocator);
    return outcome;
}

status ref_netlist_sample(const netlist *shape, const scalar *values, const packed_witness *witness,
                          uint64_t seed, reason *why) {
    memory_block memory = {0};
    take_room(&memory, shape);
    if (memory_open(&memory, "checking the circuit", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    const step_room room = take_room(&memory, shape);
    rng generator = rng_stream(seed, 0);
    status outcome = STATUS_OK;
    for (size_t i = 0; i < shape->block_count && outcome == STATUS_OK; i++) {
        size_t at = rng_below(&generator, (uint32_t)shape->step_count);
        while (shape->steps[at].gadget != i)
            at = (at + 1) % shape->step_count;
        outcome = compare_step(shape, &shape->steps[at], values, witness, &room, why);
    }
    memory_close(memory);
    return outcome;
}
