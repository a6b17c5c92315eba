#include "groth16/keygen/system.h"

#include <stdlib.h>

#include "base/poison.h"
#include "base/testing.h"
#include "circuit/netlist/hash_circuits.h"
#include "groth16/keygen/key_image.h"
#include "groth16/keygen/setup.h"
#include "ref/groth16.h"
#include "ref/lc/lc.h"
#include "ref/lc/netlist.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"

// A row's terms may come in any order.
static uint64_t digest_of_side(const matrices *rows, row_side side, size_t count) {
    const matrix *of = &rows->of[side];
    uint64_t sum = 0;
    for (size_t row = 0; row < count; row++)
        for (size_t i = of->starts[row]; i < of->starts[row + 1]; i++)
            sum += fingerprint_term(row, of->terms[i].wire,
                                    &rows->coefficients[of->terms[i].coefficient]);
    return sum;
}

// No middle block, and two of them.
Test(system, a_netlists_rows_are_those_that_the_gadgets_build) {
    for (size_t bytes = 64; bytes <= 192; bytes += 128) {
        const uint8_t message[192] = {0};
        circuit wanted = {CIRCUIT_SHA256, &bn254_cpu.scalars, message, bytes}, recorded;
        netlist *shape;
        constraint_system copied, expected;
        key_exponents exponents;
        key_size foreseen;
        reason why;
        ASSERT_OK(rows_of_circuit(&recorded, &wanted, &why));
        ASSERT_OK(system_of_rows(&expected, &bn254_cpu, &recorded, &why));
        ASSERT_OK(sha256_netlist(&shape, (net_wire[256]){0}, wanted.field, bytes, &system_allocator,
                                 &why));
        ASSERT_OK(system_of_netlist(&copied, &bn254_cpu, shape, &why));
        cr_assert(copied.variables == expected.variables &&
                  copied.rows.size.rows == expected.rows.size.rows);
        fingerprint streamed;
        ASSERT_OK(ref_netlist_matrices(&streamed, shape, &why));
        for (row_side side = SIDE_A; side < SIDES; side++) {
            const size_t rows = expected.rows.size.rows;
            cr_assert_eq(digest_of_side(&copied.rows, side, rows),
                         digest_of_side(&expected.rows, side, rows));
            cr_assert_eq(streamed.matrices[side], digest_of_side(&expected.rows, side, rows - 1));
        }

        const trapdoor secret = trapdoor_of(wanted.field, 1);
        ASSERT_OK(system_size_of_netlist(&foreseen, &bn254_cpu, shape, &why));
        ASSERT_OK(exponents_open(&exponents, &copied, &secret, &why));
        const key_size size = key_image_size(&copied, &exponents);
        cr_assert_arr_eq(foreseen.points, size.points, sizeof size.points);
        cr_assert_arr_eq(foreseen.rows.terms, copied.rows.size.terms, sizeof size.rows.terms);
        cr_assert_geq(foreseen.rows.coefficients, copied.rows.size.coefficients);
        memory_close(exponents.memory);
        netlist_close(shape);
        matrices_close(&copied.rows);
        matrices_close(&expected.rows);
        rows_free(&recorded.rows);
    }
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
