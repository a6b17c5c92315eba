// An oracle is believed only after it has been seen to agree with a definition and to say no.
#include "base/testing.h"
#include "ref/groth16.h"
#include "ref/msm.h"
#include "ref/ntt.h"
#include "ref/pairing.h"
#include "ref/quotient.h"

Test(oracles, generators_have_the_stated_order) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        for (group_id id = 0; id < GROUP_COUNT; id++) {
            const ref_group *group = &ref_curve_of(curve)->groups[id];
            cr_assert(mpz_probab_prime_p(group->field.modulus, 20) &&
                      mpz_probab_prime_p(group->scalars->modulus, 20));
            ref_point point;
            ref_point_init(&point);
            ref_point_of(group, &point, group->scalars->modulus);
            cr_assert(ref_element_is_zero(&point.y) && !ref_element_is_zero(&group->generator.y));
            ref_point_clear(&point);
        }
    }
}

Test(oracles, roots_are_those_of_snarkjs) {
    static const struct {
        unsigned log_order;
        const char *digits;
    } roots[CURVE_COUNT] = {
        {32, "212d79e5b416b6f0fd56dc8d168d6c0c4024ff270b3e0941b788f500b912f1f"},
        {28, "2a3c09f0a58a7e8500e0a7eb8ef62abc402d111e41112ed49bd61b6e725b19f0"}};
    mpz_t root;
    mpz_init(root);
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        char digits[80];
        ref_root(&ref_curve_of(curve)->scalars, root, roots[curve].log_order);
        cr_assert_str_eq(mpz_get_str(digits, 16, root), roots[curve].digits);
    }
    mpz_clear(root);
}

Test(oracles, ntt_check_takes_horners_values_and_no_others) {
    static const unsigned reversed[] = {0, 4, 2, 6, 1, 5, 3, 7};
    const ref_field *field = &ref_curve_of(CURVE_BN254)->scalars;
    scalar coefficients[8], values[8];
    ref_fill_uniform(field, coefficients, 8, 1);
    mpz_t point, value, view;
    mpz_inits(point, value, NULL);
    for (size_t i = 0; i < 8; i++) {
        ref_root(field, point, 3);
        mpz_pow_ui(point, point, reversed[i]);
        mpz_set_ui(value, 0);
        for (size_t j = 8; j-- > 0;) {
            mpz_mul(value, value, point);
            mpz_add(value, value, ref_scalar_view(view, &coefficients[j]));
            mpz_mod(value, value, field->modulus);
        }
        ref_integer_store(&values[i], 4, value);
    }
    ref_ntt_claim claim = ref_ntt_expect(field, coefficients, 3, NTT_FORWARD, 1);
    reason why;
    ASSERT_OK(ref_ntt_check(field, &claim, values, &why));
    for (size_t i = 0; i < 8; i++) {
        values[i].limbs[0] ^= 1;
        ASSERT_FAILS(ref_ntt_check(field, &claim, values, &why), STATUS_FAULT,
                     "not the polynomial's");
        values[i].limbs[0] ^= 1;
    }
    mpz_add(value, value, field->modulus);
    ref_integer_store(&values[7], 4, value);
    ASSERT_FAILS(ref_ntt_check(field, &claim, values, &why), STATUS_FAULT, "output 7");
    mpz_clears(point, value, NULL);
}

static status open_without_last(void **plan, const void *points, size_t count,
                                const msm_options *options, reason *why) {
    return bn254_cpu.stages.msm[GROUP_G1]->open(plan, points, count - (count > 0), options, why);
}

Test(oracles, msm_check_sees_a_dropped_point) {
    msm_table faulty = *bn254_cpu.stages.msm[GROUP_G1];
    faulty.open = open_without_last;
    reason why;
    ASSERT_FAILS(ref_msm_check_edges(&ref_curve_of(CURVE_BN254)->groups[GROUP_G1], &faulty,
                                     &(msm_options){.window = 4}, 1, &why),
                 STATUS_FAULT, "wrong sum");
}

static status open_forward(void **plan, unsigned log_n, ntt_kind kind, reason *why) {
    (void)kind;
    return bn254_cpu.stages.ntt->open(plan, log_n, NTT_FORWARD, why);
}

Test(oracles, ntt_check_tells_the_kinds_apart) {
    ntt_table faulty = *bn254_cpu.stages.ntt;
    faulty.open = open_forward;
    reason why;
    for (ntt_kind kind = NTT_INVERSE; kind < NTT_KINDS; kind++)
        ASSERT_FAILS(
            ref_ntt_check_edges(&ref_curve_of(CURVE_BN254)->scalars, &faulty, 3, kind, 1, &why),
            STATUS_FAULT, "not the polynomial's");
}

static status load_without_inputs(void *plan, const row_values *values, readings *phases,
                                  reason *why) {
    row_values fewer = *values;
    fewer.input_count = 0;
    return bn254_cpu.stages.quotient->load(plan, &fewer, phases, why);
}

Test(oracles, quotient_and_proof_checks_see_forgotten_input_rows) {
    quotient_table faulty = *bn254_cpu.stages.quotient;
    faulty.load = load_without_inputs;
    stage_tables stages = bn254_cpu.stages;
    stages.quotient = &faulty;
    reason why;
    ASSERT_FAILS(ref_quotient_check_edges(&ref_curve_of(CURVE_BN254)->scalars, &faulty, 5, 1, &why),
                 STATUS_FAULT, "not those of a b - c");
    ASSERT_FAILS(ref_prover_check_edges(&bn254_cpu, &stages, &(prover_options){0}, 1, &why),
                 STATUS_FAULT, "pi_c is not the point");
}

// e(6 G, 7 H) e(k G, -H) is one only for k = 42, by either pairing.
Test(oracles, both_pairings_are_bilinear_and_not_trivial) {
    for (curve_id id = 0; id < CURVE_COUNT; id++) {
        const ref_curve *curve = ref_curve_of(id);
        for (long k = 41; k <= 42; k++) {
            const long multiples[GROUP_COUNT][2] = {{6, k}, {7, -1}};
            ref_point points[GROUP_COUNT][2];
            any_point stored[GROUP_COUNT][2];
            for (size_t i = 0; i < 4; i++) {
                mpz_t multiple;
                mpz_init_set_si(multiple, multiples[i / 2][i % 2]);
                ref_multiple_store(&curve->groups[i / 2], &stored[i / 2][i % 2], multiple);
                ref_point_init(&points[i / 2][i % 2]);
                ref_point_load(&curve->groups[i / 2], &points[i / 2][i % 2], &stored[i / 2][i % 2]);
                mpz_clear(multiple);
            }
            cr_assert_eq(ref_pairings_cancel(curve, points[GROUP_G1], points[GROUP_G2], 2),
                         k == 42);
            cr_assert_eq(
                cpu_curve_of(id)->pairing(NULL, (const void *const[]){&stored[0][0], &stored[0][1]},
                                          (const void *const[]){&stored[1][0], &stored[1][1]}, 2),
                k == 42);
            for (size_t i = 0; i < 4; i++)
                ref_point_clear(&points[i / 2][i % 2]);
        }
    }
}
