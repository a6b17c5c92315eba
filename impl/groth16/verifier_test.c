// On snarkjs's own keys and proofs.
#include "groth16/verifier.h"

#include <stdlib.h>

#include "groth16/circom/examples.h"
#include "groth16/circom/json.h"
#include "groth16/circom/zkey.h"
#include "ref/groth16.h"

typedef struct {
    verifying_key key;
    proof given;
    scalar *publics;
    size_t count;
} statement;

static statement statement_on(const cpu_curve *curve) {
    statement read;
    reason why;
    ASSERT_OK(json_read_key(&read.key, "key", example_file(curve, "key.json"), cpu_curves, &why));
    ASSERT_OK(
        json_read_proof(&read.given, "proof", example_file(curve, "proof.json"), curve, &why));
    ASSERT_OK(json_read_publics(&read.publics, &read.count, "public",
                                example_file(curve, "public.json"), curve, &why));
    return read;
}

static void statement_free(statement *read) {
    free(read->publics);
    free((void *)read->key.bases);
}

static status verify(const statement *read, reason *why) {
    return proof_verify(&read->key, &read->given, read->publics, read->count, why);
}

Test(verifier, takes_snarkjs_proofs_and_no_altered_ones) {
    for (curve_id id = 0; id < CURVE_COUNT; id++) {
        const cpu_curve *curve = cpu_curve_of(id);
        statement right = statement_on(curve);
        reason why;
        ASSERT_OK(verifying_key_check(&right.key, "key", &why));
        ASSERT_OK(verify(&right, &why));
        cr_assert(ref_proof_holds(&right.key, &right.given, right.publics));
        for (size_t i = 0; i < 3; i++) {
            statement wrong = right;
            any_point *point = (any_point *[]){&wrong.given.a, &wrong.given.b, &wrong.given.c}[i];
            curve->groups[i == 1].negate(point);
            ASSERT_FAILS(verify(&wrong, &why), STATUS_INVALID, "does not hold");
            point->limbs[0] ^= 1;
            ASSERT_FAILS(verify(&wrong, &why), STATUS_INVALID, "is not on the curve");
            *point = (any_point){{0}};
            ASSERT_FAILS(verify(&wrong, &why), STATUS_INVALID, "does not hold");
        }
        right.publics[1].limbs[0]++;
        ASSERT_FAILS(verify(&right, &why), STATUS_INVALID, "does not hold");
        cr_assert_not(ref_proof_holds(&right.key, &right.given, right.publics));
        right.count--;
        ASSERT_FAILS(verify(&right, &why), STATUS_INVALID,
                     "takes 2 public values, but there are 1");
        statement_free(&right);
    }
}

static any_point stray_point(const ref_group *group) {
    any_point point = {{0}};
    ref_add_stray_point(group, &point);
    return point;
}

// BN254's G1 is its whole curve.
Test(verifier, refuses_points_outside_the_subgroups) {
    for (curve_id id = 0; id < CURVE_COUNT; id++) {
        statement read = statement_on(cpu_curve_of(id));
        reason why;
        read.key.delta2 = read.given.b = stray_point(&ref_curve_of(id)->groups[GROUP_G2]);
        ASSERT_FAILS(verify(&read, &why), STATUS_INVALID, "pi_b is not in the subgroup");
        ASSERT_FAILS(verifying_key_check(&read.key, "key", &why), STATUS_BAD_INPUT,
                     "delta is not in the subgroup");
        read.key.gamma2 = (any_point){{0}};
        ASSERT_FAILS(verifying_key_check(&read.key, "key", &why), STATUS_BAD_INPUT,
                     "gamma is the point at infinity");
        if (id == CURVE_BLS12_381) {
            read.given.a = stray_point(&ref_curve_of(id)->groups[GROUP_G1]);
            ASSERT_FAILS(verify(&read, &why), STATUS_INVALID, "pi_a is not in the subgroup");
        }
        statement_free(&read);
    }
}

static void assert_text(char *written, cursor file) {
    cr_assert(strlen(written) == file.left && memcmp(written, file.at, file.left) == 0, "%s",
              written);
    free(written);
}

// That includes e(alpha, beta), so the pairing's very value is snarkjs's.
Test(snarkjs_files, are_written_byte_for_byte) {
    for (curve_id id = 0; id < CURVE_COUNT; id++) {
        const cpu_curve *curve = cpu_curve_of(id);
        statement read = statement_on(curve);
        proving_key key;
        reason why;
        ASSERT_OK(zkey_read(&key, "key", example_file(curve, "chain.zkey"), cpu_curves,
                            KEY_VERIFIER, &why));
        assert_text(json_write_key(&key.verifier), example_file(curve, "key.json"));
        assert_text(json_write_proof(&read.given, curve), example_file(curve, "proof.json"));
        assert_text(json_write_publics(read.publics, read.count),
                    example_file(curve, "public.json"));
        zkey_free(&key);
        statement_free(&read);
    }
}

Test(snarkjs_files, take_public_values_up_to_the_prime_and_not_the_prime) {
    for (curve_id id = 0; id < CURVE_COUNT; id++) {
        for (unsigned below = 0; below <= 1; below++) {
            scalar value = cpu_curve_of(id)->scalars.modulus, *read;
            value.limbs[0] -= below;
            char *text = json_write_publics(&value, 1);
            size_t count;
            reason why;
            cr_assert_eq(json_read_publics(&read, &count, "it",
                                           (cursor){(uint8_t *)text, strlen(text)},
                                           cpu_curve_of(id), &why),
                         below ? STATUS_OK : STATUS_INVALID);
            cr_assert(!below || memcmp(read, &value, sizeof value) == 0);
            free(read);
            free(text);
        }
    }
}
