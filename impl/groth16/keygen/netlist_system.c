// A netlist's rows, written out: each step's are its block's, over the step's own variables.
#include <stdlib.h>
#include <string.h>

#include "base/threads.h"
#include "circuit/netlist/parts.h"
#include "groth16/keygen/system.h"

typedef struct {
    const netlist *shape;
    const matrices *whole;
    memory_block memory;
    uint32_t **places;            // of each block's coefficients, cell by cell
    size_t (*first_terms)[SIDES]; // of each share
} copying;

static void lay_out(copying *job) {
    const netlist *shape = job->shape;
    job->first_terms = memory_take(&job->memory, shape->shares.count, sizeof *job->first_terms);
    job->places = memory_take(&job->memory, shape->block_count, sizeof *job->places);
    for (size_t i = 0; i < shape->block_count; i++) {
        uint32_t *places =
            memory_take(&job->memory, shape->blocks[i]->rows.cell_count, sizeof *places);
        if (job->memory.start)
            job->places[i] = places;
    }
}

static void place_coefficients(const copying *job, coefficient_pool *pool) {
    const netlist *shape = job->shape;
    for (size_t i = 0; i < shape->block_count; i++) {
        const flat_rows *rows = &shape->blocks[i]->rows;
        for (size_t k = 0; k < rows->cell_count; k++) {
            const scalar value = flat_coefficient(rows, shape->field, rows->cells[k].code);
            job->places[i][k] = pool_place(pool, &value);
        }
    }
}

static void count_terms(const copying *job) {
    const netlist *shape = job->shape;
    size_t terms[SIDES] = {0};
    for (size_t share = 0; share < shape->shares.count; share++) {
        memcpy(job->first_terms[share], terms, sizeof terms);
        for (size_t i = shape->shares.starts[share]; i < shape->shares.starts[share + 1]; i++)
            for (row_side side = SIDE_A; side < SIDES; side++)
                terms[side] += shape->blocks[shape->steps[i].gadget]->terms[side];
    }
}

static void copy_share(void *opaque, size_t share, size_t thread) {
    const copying *job = opaque;
    const netlist *shape = job->shape;
    (void)thread;
    size_t next[SIDES];
    memcpy(next, job->first_terms[share], sizeof next);
    for (size_t i = shape->shares.starts[share]; i < shape->shares.starts[share + 1]; i++) {
        const netlist_step *step = &shape->steps[i];
        const flat_rows *rows = &shape->blocks[step->gadget]->rows;
        const uint32_t *places = job->places[step->gadget];
        for (size_t list = 0, k = 0; list < rows->length_count; list++) {
            const matrix *to = &job->whole->of[list % SIDES];
            size_t *count = &next[list % SIDES];
            to->starts[step->row + list / SIDES] = (uint32_t)*count;
            for (const size_t end = k + rows->lengths[list]; k < end; k++)
                to->terms[(*count)++] =
                    (matrix_term){step_variable(shape, step, rows->cells[k].which), places[k]};
        }
    }
}

// With the inputs' rows, and without the coefficients.
static matrices_size size_of_rows(const netlist_size *size) {
    return (matrices_size){
        size->rows + size->inputs,
        {size->terms[SIDE_A] + size->inputs, size->terms[SIDE_B], size->terms[SIDE_C]}};
}

status system_of_netlist(constraint_system *system, const cpu_curve *curve, const netlist *shape,
                         reason *why) {
    *system = (constraint_system){curve, shape->size.variables, shape->size.inputs};
    const matrices_size size = size_of_rows(&shape->size);
    CHECK(size.terms[SIDE_A] <= UINT32_MAX && size.terms[SIDE_B] <= UINT32_MAX &&
          size.terms[SIDE_C] <= UINT32_MAX && size.terms[SIDE_C] > 0);
    copying job = {shape, &system->rows};
    lay_out(&job);
    if (memory_open(&job.memory, "the constraint system", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(&job);
    status outcome = matrices_open(&system->rows, &size, why);
    if (outcome == STATUS_OK) {
        coefficient_pool pool = {0};
        system_write_input_rows(system, pool_place(&pool, &curve->scalars.one));
        place_coefficients(&job, &pool);
        outcome = pool_hand_over(&pool, &system->rows, why);
    }
    if (outcome == STATUS_OK) {
        count_terms(&job);
        threads_run(threads_available(), copy_share, &job, shape->shares.count);
    } else {
        matrices_close(&system->rows);
    }
    memory_close(job.memory);
    return outcome;
}

static size_t count_dense(const netlist *shape, row_side side, uint64_t *density, size_t words) {
    memset(density, 0, words * sizeof *density);
    netlist_density(shape, side, density);
    size_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += count_bits(density[i]);
    return count;
}

status system_size_of_netlist(key_size *size, const cpu_curve *curve, const netlist *shape,
                              reason *why) {
    const netlist_size *own = &shape->size;
    const size_t words = divide_up(own->variables, 64);
    uint64_t *density;
    if (memory_allocate((void **)&density, words * sizeof *density, "the densities", why) !=
        STATUS_OK)
        return STATUS_NO_MEMORY;
    const size_t in_a = own->inputs + count_dense(shape, SIDE_A, density, words),
                 in_b = count_dense(shape, SIDE_B, density, words);
    free(density);
    const unsigned log_n = domain_log(own->rows + own->inputs);
    *size = (key_size){curve,
                       own->variables,
                       own->inputs,
                       log_n,
                       {[QUERY_H] = (size_t)1 << log_n,
                        [QUERY_B2] = in_b,
                        [QUERY_A] = in_a,
                        [QUERY_B1] = in_b,
                        [QUERY_C] = own->variables - own->inputs},
                       size_of_rows(own)};
    // A bound, since blocks have coefficients in common.
    for (size_t i = 0; i < shape->block_count; i++)
        size->rows.coefficients += shape->blocks[i]->rows.table_count;
    return STATUS_OK;
}
