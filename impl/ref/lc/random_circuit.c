#include "ref/lc/random_circuit.h"

#include <stdlib.h>

#include "base/check.h"

enum { SHORT_LIST_MAX = 3 };

static void draw_value(const ref_field *field, scalar *value, bool is_bit, rng *generator) {
    if (!is_bit)
        ref_edge_limbs(field, value->limbs, generator);
    else if (rng_below(generator, 2))
        ref_integer_store(value, field->limbs, field->r);
    else
        *value = (scalar){{0}};
}

// Appends a list of random terms, and gives its plain value.
static void draw_list(const ref_field *field, const circuit *system, const rows_draft *draft,
                      size_t list, size_t length, mpz_ptr value, rng *generator) {
    mpz_t coefficient, wire;
    mpz_set_ui(value, 0);
    draft->starts[list + 1] = draft->starts[list] + length;
    for (size_t i = draft->starts[list]; i < draft->starts[list + 1]; i++) {
        draft->variables[i] = rng_below(generator, (uint32_t)system->variables);
        draw_value(field, &draft->coefficients[i], rng_below(generator, 2), generator);
        mpz_addmul(value, ref_scalar_view(coefficient, &draft->coefficients[i]),
                   ref_scalar_view(wire, &system->witness[draft->variables[i]]));
    }
    mpz_mul(value, value, field->r_inverse);
    mpz_mul(value, value, field->r_inverse);
}

circuit ref_random_circuit(const ref_field *field, const scalar_field *arithmetic,
                           const circuit_size *size, rng *generator) {
    scalar *witness = calloc(size->variables, sizeof *witness);
    circuit system = {.kind = CIRCUIT_ROWS,
                      .field = arithmetic,
                      .witness = witness,
                      .variables = size->variables,
                      .inputs = size->inputs};
    rows_draft draft;
    reason why;
    CHECK(witness && rows_open(&system.rows, &draft, size->rows,
                               size->rows * (SIDES * SHORT_LIST_MAX + 1) + size->long_list,
                               &why) == STATUS_OK);
    ref_integer_store(&witness[0], field->limbs, field->r);
    for (size_t i = 1; i < size->variables; i++)
        draw_value(field, &witness[i], rng_below(generator, 100) < size->bit_percent, generator);

    mpz_t values[SIDES];
    mpz_inits(values[SIDE_A], values[SIDE_B], values[SIDE_C], NULL);
    for (size_t row = 0; row < size->rows; row++) {
        for (row_side side = SIDE_A; side < SIDES; side++) {
            bool is_long = size->long_list && side == SIDE_A && row + 1 == size->rows;
            draw_list(field, &system, &draft, SIDES * row + side,
                      is_long ? size->long_list : rng_below(generator, SHORT_LIST_MAX + 1),
                      values[side], generator);
        }
        // One more term of C, on the constant, makes the row hold.
        mpz_ptr missing = values[SIDE_A];
        mpz_mul(missing, missing, values[SIDE_B]);
        mpz_sub(missing, missing, values[SIDE_C]);
        mpz_mul(missing, missing, field->r);
        mpz_mod(missing, missing, field->modulus);
        ref_integer_store(&draft.coefficients[draft.starts[SIDES * (row + 1)]++], field->limbs,
                          missing);
    }
    mpz_clears(values[SIDE_A], values[SIDE_B], values[SIDE_C], NULL);
    return system;
}

void ref_random_circuit_free(circuit *system) {
    rows_free(&system->rows);
    free((void *)system->witness);
}
