#include "groth16/system.h"

#include <stdlib.h>

#include "base/poison.h"
#include "base/testing.h"
#include "groth16/key_image.h"
#include "groth16/setup.h"
#include "ref/groth16.h"
#include "ref/lc/lc.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"

static void assert_same_side(const matrices *got, const matrices *expected, row_side side) {
    cr_assert_eq(got->size.terms[side], expected->size.terms[side]);
    const matrix *left = &got->of[side], *right = &expected->of[side];
    cr_assert_arr_eq(left->starts, right->starts, (got->size.rows + 1) * sizeof(uint32_t));
    size_t same = 0;
    while (same < got->size.terms[side] && left->terms[same].wire == right->terms[same].wire &&
           memcmp(&got->coefficients[left->terms[same].coefficient],
                  &expected->coefficients[right->terms[same].coefficient], sizeof(scalar)) == 0)
        same++;
    cr_assert_eq(same, got->size.terms[side], "term %zu of side %d differs", same, side);
}

static circuit sha256_of(uint8_t *message, size_t blocks) {
    ref_sha256_message(message, 64 * blocks);
    return (circuit){CIRCUIT_SHA256, &bn254_cpu.scalars, message, 64 * blocks};
}

// No middle block, and two of them.
Test(system, stamped_blocks_are_the_rows_that_the_gadgets_build) {
    for (size_t blocks = 1; blocks <= 3; blocks += 2) {
        uint8_t message[3 * 64];
        circuit wanted = sha256_of(message, blocks), recorded;
        constraint_system stamped, expected;
        key_size foreseen;
        reason why;
        ASSERT_OK(rows_of_circuit(&recorded, &wanted, &why));
        ASSERT_OK(system_of_rows(&expected, &bn254_cpu, &recorded, &why));
        ASSERT_OK(system_of_sha256(&stamped, &bn254_cpu, blocks, &why));
        ASSERT_OK(system_size_of_sha256(&foreseen, &bn254_cpu, blocks, &why));
        cr_assert(stamped.variables == expected.variables &&
                  stamped.rows.size.rows == expected.rows.size.rows);
        for (row_side side = SIDE_A; side < SIDES; side++)
            assert_same_side(&stamped.rows, &expected.rows, side);
        cr_assert_arr_eq(&foreseen.rows, &stamped.rows.size, sizeof foreseen.rows);
        matrices_close(&stamped.rows);
        matrices_close(&expected.rows);
        rows_free(&recorded.rows);
    }
}

Test(system, the_oracles_witness_is_the_models) {
    uint8_t message[64];
    circuit wanted = sha256_of(message, 1);
    synthesis model = ref_lc_synthesize(&wanted);
    scalar *got = malloc(2 * model.variables * sizeof *got), *expected = got + model.variables;
    ref_sha256_witness(got, model.variables, &wanted, (uint8_t *)expected);
    ref_plain_copy(&ref_curve_of(CURVE_BN254)->scalars, expected, model.assignment,
                   model.variables);
    cr_assert_arr_eq(got, expected, model.variables * sizeof *got);
    free(got);
    synthesis_free(&model, &system_allocator);
}

// Some wires are in no row, so that there are infinite points to leave out.
Test(system, a_keys_image_is_the_key_of_its_zkey_wherever_it_lies) {
    enum { WIRES = 300 };
    const ref_field *field = &ref_curve_of(CURVE_BN254)->scalars;
    rng generator = rng_stream(1, 0);
    circuit given = ref_random_circuit(field, &bn254_cpu.scalars,
                                       &(circuit_size){20, WIRES, 3, 50, 0}, &generator);
    trapdoor secret = trapdoor_of(given.field, 1);
    cursor file;
    proving_key read;
    constraint_system system;
    key_exponents exponents;
    reason why;
    ASSERT_OK(setup_file(&file, &bn254_cpu, "circuit", &given, &secret, &why));
    ASSERT_OK(zkey_read(&read, "key", file, cpu_curves, KEY_ROWS, &why));
    ASSERT_OK(system_of_rows(&system, &bn254_cpu, &given, &why));
    ASSERT_OK(exponents_open(&exponents, &system, &secret, &why));
    key_size size = key_image_size(&system, &exponents);
    size_t bytes = align_up(key_image_bytes(&size), 64);
    char *image = aligned_alloc(64, bytes), *moved = aligned_alloc(64, bytes);
    ASSERT_OK(key_image_write(image, &size, &system, &exponents, &secret, NULL, &why));
    unpoison(image, bytes);
    const proving_key key = key_image_view(memcpy(moved, image, bytes), cpu_curves);
    free(image);

    cr_assert_lt(key.queries[QUERY_B2].count, WIRES);
    for (query_id query = 0; query < QUERIES; query++) {
        const key_query *got = &key.queries[query], *expected = &read.queries[query];
        cr_assert_eq(got->count, expected->count);
        cr_assert_arr_eq(got->points, expected->points,
                         got->count * bn254_cpu.groups[query_group(query)].point_bytes);
        if (query != QUERY_H)
            cr_assert_arr_eq(got->wires, expected->wires, got->count * sizeof(uint32_t));
    }
    scalar witness[WIRES], room[20 + 3];
    ref_plain_copy(field, witness, given.witness, WIRES);
    synthesis model = ref_lc_synthesize(&given);
    blinding hiding = blinding_of(given.field, 1);
    proof got = ref_proof_expect_of_witness(&key, &secret, witness, &hiding, room);
    proof expected = ref_proof_expect(&read, &secret, &model, &hiding);
    ASSERT_OK(ref_proof_compare(&got, &expected, &why));
    cr_assert(ref_proof_holds(&key.verifier, &got, witness + 1));

    synthesis_free(&model, &system_allocator);
    free(moved);
    memory_close(exponents.memory);
    matrices_close(&system.rows);
    zkey_free(&read);
    free((void *)file.at);
    ref_random_circuit_free(&given);
}
