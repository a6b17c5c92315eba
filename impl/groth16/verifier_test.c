// On snarkjs's own keys and proofs.
#include "groth16/verifier.h"

#include <stdlib.h>

#include "groth16/examples.h"
#include "groth16/json.h"
#include "groth16/zkey.h"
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

// The first point of the curve with a small x whose y^2 has odd order, which makes its root a
// power.
static any_point stray_point(const ref_group *group) {
    const ref_field *field = &group->field;
    ref_point point;
    ref_element square, turn;
    mpz_t exponent;
    ref_point_init(&point);
    ref_element_init(&square);
    ref_element_init(&turn);
    // (t + 1) / 2, where t is the odd part of the number of units.
    mpz_init(exponent);
    mpz_pow_ui(exponent, field->modulus, field->degree);
    mpz_fdiv_q_2exp(exponent, exponent, mpz_scan1(exponent, 1) + 1);
    mpz_add_ui(exponent, exponent, 1);
    do {
        mpz_add_ui(point.x.c[0], point.x.c[0], 1);
        ref_mul(field, &square, &group->generator.y, &group->generator.y);
        const ref_element *xs[] = {&group->generator.x, &point.x};
        for (size_t i = 0; i < 2; i++) {
            ref_mul(field, &turn, xs[i], xs[i]);
            ref_mul(field, &turn, &turn, xs[i]);
            (i == 0 ? ref_sub : ref_add)(field, &square, &square, &turn);
        }
        ref_pow(field, &point.y, &square, exponent);
        ref_mul(field, &turn, &point.y, &point.y);
    } while (!ref_element_equal(&turn, &square));
    any_point stored = {{0}};
    ref_point_store(group, &stored, &point);
    mpz_clear(exponent);
    ref_element_clear(&turn);
    ref_element_clear(&square);
    ref_point_clear(&point);
    return stored;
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
