#include "groth16/keygen/system.h"

void system_write_input_rows(const constraint_system *system, uint32_t place_of_one) {
    const matrices *rows = &system->rows;
    for (row_side side = SIDE_A; side < SIDES && rows->of[side].starts; side++) {
        size_t own = rows->size.terms[side] - (side == SIDE_A ? system->inputs : 0);
        uint32_t *starts = rows->of[side].starts + rows->size.rows - system->inputs;
        for (size_t input = 0; input <= system->inputs; input++)
            starts[input] = (uint32_t)(own + (side == SIDE_A ? input : 0));
        for (variable input = 0; input < system->inputs && side == SIDE_A; input++)
            rows->of[side].terms[own + input] = (matrix_term){input, place_of_one};
    }
}

static void copy_side(const matrix *to, coefficient_pool *pool, const given_rows *from,
                      row_side side) {
    uint32_t count = 0;
    for (size_t row = 0; row < from->rows; row++) {
        const uint64_t *list = &from->starts[SIDES * row + side];
        to->starts[row] = count;
        for (size_t i = list[0]; i < list[1]; i++)
            to->terms[count++] =
                (matrix_term){from->variables[i], pool_place(pool, &from->coefficients[i])};
    }
}

status system_of_rows(constraint_system *system, const cpu_curve *curve, const circuit *given,
                      reason *why) {
    const given_rows *from = &given->rows;
    *system = (constraint_system){curve, given->variables, given->inputs};
    matrices_size size = {from->rows + given->inputs, {[SIDE_A] = given->inputs}};
    for (size_t list = 0; list < SIDES * from->rows; list++)
        size.terms[list % SIDES] += from->starts[list + 1] - from->starts[list];
    for (row_side side = SIDE_A; side < SIDES; side++)
        if (size.terms[side] > UINT32_MAX)
            return FAIL(why, STATUS_BAD_INPUT, "the matrix %c has %zu terms; the limit is 2^32 - 1",
                        'A' + side, size.terms[side]);
    if (matrices_open(&system->rows, &size, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    coefficient_pool pool = {0};
    for (row_side side = SIDE_A; side < SIDES && system->rows.of[side].starts; side++)
        copy_side(&system->rows.of[side], &pool, from, side);
    system_write_input_rows(system, pool_place(&pool, &curve->scalars.one));
    status outcome = pool_hand_over(&pool, &system->rows, why);
    if (outcome != STATUS_OK)
        matrices_close(&system->rows);
    return outcome;
}
