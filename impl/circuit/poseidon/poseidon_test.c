#include "circuit/poseidon/poseidon.h"

#include "base/testing.h"
#include "curves/curves.h"
#include "field/scalar_math.h"
#include "ref/curve.h"
#include "ref/filecoin_answers.h"

Test(poseidon, hashes_as_neptune_does_in_as_many_rows) {
    const scalar_field *field = &bls12_381_cpu.scalars;
    static poseidon spec;
    scalar values[POSEIDON_ARITY_MAX], wires[POSEIDON_WIRES_MAX];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = scalar_of(field, i);
    for (size_t i = 0; i < COUNT_OF(known_poseidons); i++) {
        poseidon_derive(&spec, field, known_poseidons[i].arity,
                        poseidon_tree_tag(known_poseidons[i].arity));
        scalar hash = poseidon_hash(&spec, values);
        scalar_to_plain(field, &hash, &hash);
        cr_assert(hash.limbs[0] == known_poseidons[i].low &&
                  hash.limbs[3] == known_poseidons[i].high);
        cr_assert_eq(poseidon_wires(&spec, wires, values), known_poseidons[i].rows);
    }
}

// The largest operands carry the furthest.
Test(poseidon, a_dot_product_is_the_sum_of_its_products) {
    rng generator = rng_stream(1, 0);
    for (size_t trial = 0; trial < 400; trial++) {
        const scalar_field *field = &cpu_curves[trial % CURVE_COUNT]->scalars;
        const size_t count = rng_below(&generator, POSEIDON_WIDTH_MAX + 1);
        scalar operands[2][POSEIDON_WIDTH_MAX], expected = {{0}}, product;
        for (size_t i = 0; i < count; i++) {
            for (size_t side = 0; side < 2; side++) {
                operands[side][i] = scalar_draw(field, &generator);
                if (trial % 8 < 4)
                    scalar_neg(field, &operands[side][i],
                               &(scalar){{1 + rng_below(&generator, 2)}});
            }
            scalar_mul(field, &product, &operands[0][i], &operands[1][i]);
            scalar_add(field, &expected, &expected, &product);
        }
        const scalar got = scalar_dot(field, operands[0], operands[1], count);
        cr_assert(scalar_equal(&got, &expected), "trial %zu", trial);
    }
}

Test(poseidon, a_batch_gives_what_its_hashes_give_alone) {
    static poseidon spec;
    static scalar wires[POSEIDON_BATCH][POSEIDON_WIRES_MAX], alone[POSEIDON_WIRES_MAX];
    rng generator = rng_stream(1, 0);
    for (unsigned trial = 0; trial < 2 * POSEIDON_BATCH; trial++) {
        const scalar_field *field = &cpu_curves[trial / POSEIDON_BATCH]->scalars;
        const size_t count = 1 + trial % POSEIDON_BATCH;
        poseidon_derive(&spec, field, POSEIDON_ARITY_MAX - trial % 10, 1);
        poseidon_job jobs[POSEIDON_BATCH];
        for (size_t k = 0; k < count; k++) {
            jobs[k].out = wires[k];
            for (size_t i = 0; i < POSEIDON_ARITY_MAX; i++)
                ref_edge_limbs(&ref_curve_of(trial / POSEIDON_BATCH)->scalars,
                               jobs[k].values[i].limbs, &generator);
        }
        for (int all_wires = 0; all_wires < 2; all_wires++) {
            poseidon_batch(&spec, jobs, count, all_wires);
            for (size_t k = 0; k < count; k++) {
                const size_t made = poseidon_wires(&spec, alone, jobs[k].values),
                             first = all_wires ? 0 : made - 1;
                cr_assert_arr_eq(wires[k], alone + first, (made - first) * sizeof(scalar),
                                 "trial %u", trial);
            }
        }
    }
}
