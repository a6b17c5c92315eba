#include "groth16/bellman/proof.h"
#include "groth16/bellman/setup.h"
#include "groth16/verifier.h"
#include "ref/groth16.h"
#include "ref/lc/random_circuit.h"
#include "ref/stages_testing.h"

static const cpu_curve *const curve = &bls12_381_cpu;

static circuit circuit_of(circuit_size size) {
    rng generator = rng_stream(1, 0);
    return ref_random_circuit(&ref_curve_of(curve->id)->scalars, &curve->scalars, &size,
                              &generator);
}

// The caller frees it.
static cursor small_key(trapdoor secret) {
    circuit system = circuit_of((circuit_size){5, 6, 2, 50, 0});
    cursor file;
    reason why;
    ASSERT_OK(ref_bellman_file(&file, curve, &system, &secret, NULL, &why));
    ref_random_circuit_free(&system);
    return file;
}

// The constant alone; no private wire; inputs beyond one word of a density; several tasks.
Test(bellman, proofs_are_the_ones_expected) {
    static const circuit_size sizes[] = {
        {0, 1, 1, 0, 0}, {1, 2, 2, 0, 0}, {40, 130, 70, 50, 0}, {600, 5000, 3, 90, 300}};
    reason why;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        circuit system = circuit_of(sizes[i]);
        ASSERT_OK(ref_prover_check_bellman(curve, &curve->stages, &(prover_options){0}, &system, 0,
                                           i, &why));
        ref_random_circuit_free(&system);
    }
}

// The root of order 2^32 that the Rust crates publish for this field ends in these bits.
Test(bellman, the_roots_are_those_of_the_generator_7) {
    mpz_t root, view;
    mpz_init(root);
    const ref_field *field = &ref_curve_of(curve->id)->scalars;
    ref_root_from(field, root, 7, 32);
    cr_assert_eq(mpz_get_ui(root), 0x3829971f439f0d2b);
    mpz_powm_ui(root, root, 1 << 10, field->modulus);
    scalar ours = quotient_root(&curve->scalars, QUOTIENT_COEFFICIENTS, 22, false);
    ref_plain_copy(field, &ours, &ours, 1);
    cr_assert_eq(mpz_cmp(root, ref_scalar_view(view, &ours)), 0);
    mpz_clear(root);
}

Test(bellman, a_key_cut_anywhere_is_refused_and_a_longer_one_is_not) {
    cursor file = small_key(trapdoor_of(&curve->scalars, 1));
    bellman_file opened;
    reason why;
    ASSERT_OK(bellman_open_params(&opened, "it", file, curve, &why));
    cr_assert_eq(bellman_params_bytes(&opened.size), file.left);
    const size_t vk_bytes = bellman_vk_bytes(&opened.size);
    for (size_t size = 1; size < file.left; size++) {
        ASSERT_FAILS(bellman_open_params(&opened, "it", (cursor){file.at, size}, curve, &why),
                     STATUS_BAD_INPUT, "cut short");
        cr_assert_eq(bellman_open_vk(&opened, "it", (cursor){file.at, size}, curve, &why),
                     size < vk_bytes ? STATUS_BAD_INPUT : STATUS_OK);
    }
    uint8_t *longer = realloc((void *)file.at, file.left + 100);
    memset(longer + file.left, 0xff, 100);
    ASSERT_OK(bellman_open_params(&opened, "it", (cursor){longer, file.left + 100}, curve, &why));
    free(longer);
}

Test(bellman, only_a_marked_key_has_a_label) {
    static const int labels[] = {NO_LABEL, 0, BELLMAN_LABELS - 1};
    bellman_file opened;
    proving_key key;
    reason why;
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        cursor file = small_key(i == 0 ? trapdoor_of(&curve->scalars, 1)
                                       : bellman_trapdoor(&curve->scalars, 1, labels[i]));
        ASSERT_OK(bellman_open_vk(&opened, "it", file, curve, &why));
        cr_assert_eq(bellman_label(&opened), labels[i]);
        ASSERT_OK(bellman_load(&key, &opened, NULL, &why));
        cr_assert_eq(key.verifier.unsafe, i > 0);
        ASSERT_OK(verifying_key_check(&key.verifier, "it", &why));
        memory_close(key.memory);
        free((void *)file.at);
    }
}

// Zcash's specification gives the generators' encodings, which start so.
Test(bellman, proofs_are_compressed_as_zcash_does_and_read_back) {
    const group_math *g1 = &curve->groups[GROUP_G1], *g2 = &curve->groups[GROUP_G2];
    uint8_t bytes[BELLMAN_PROOF_BYTES];
    reason why;
    for (uint64_t i = 1; i < 20; i++) {
        proof made = {0}, read;
        g1->combine(&made.a, &g1->generator, &(scalar){{i}}, 1);
        g2->combine(&made.b, &g2->generator, &(scalar){{i}}, 1);
        made.c = made.a;
        g1->negate(&made.c);
        bellman_write_proof(bytes, &made, curve);
        cr_assert(i > 1 || (!memcmp(bytes, "\x97\xf1\xd3\xa7", 4) &&
                            !memcmp(bytes + 48, "\x93\xe0\x2b\x60", 4) &&
                            !memcmp(bytes + 144, "\xb7\xf1\xd3\xa7", 4)));
        ASSERT_OK(bellman_read_proof(&read, bytes, curve, &why));
        cr_assert_arr_eq(&read, &made, sizeof made);
    }
}

Test(bellman, a_proof_has_one_encoding) {
    const group_math *g1 = &curve->groups[GROUP_G1], *g2 = &curve->groups[GROUP_G2];
    uint8_t bytes[BELLMAN_PROOF_BYTES];
    proof made = {0}, read;
    reason why;
    memcpy(&made.a, g1->generator, g1->point_bytes);
    memcpy(&made.b, g2->generator, g2->point_bytes);
    bellman_write_proof(bytes, &made, curve);
    ASSERT_FAILS(bellman_read_proof(&read, bytes, curve, &why), STATUS_INVALID,
                 "pi_c is the point at infinity");
    // (0, 2) is on the curve, and of order 3.
    bytes[144] = 0x80;
    ASSERT_OK(bellman_read_proof(&read, bytes, curve, &why));
    ASSERT_FAILS(proof_verify(&(verifying_key){curve, .inputs = 1}, &read, NULL, 0, &why),
                 STATUS_INVALID, "pi_c is not in the subgroup");
    for (size_t i = 0; i < 48; i++)
        bytes[191 - i] = ((const uint8_t *)curve->base_modulus)[i];
    ASSERT_FAILS(bellman_read_proof(&read, bytes, curve, &why), STATUS_INVALID,
                 "pi_c is not a compressed point");
    bytes[144] |= 0x80;
    ASSERT_FAILS(bellman_read_proof(&read, bytes, curve, &why), STATUS_INVALID,
                 "pi_c is not on the curve");
}

Test(bellman, an_msm_decodes_its_points_a_piece_at_a_time) {
    for (group_id group = 0; group < GROUP_COUNT; group++)
        for (scalar_mix mix = SCALARS_UNIFORM; mix <= SCALARS_WITNESS; mix++)
            assert_sum(curve->id, &curve->stages, group, 9001, mix,
                       (msm_options){MSM_AUTO, MSM_AUTO, MSM_AUTO, 1, .encoded = true});
}
