#include "ref/groth16.h"

#include "base/threads.h"
#include "ref/pairing.h"
#include "ref/quotient.h"

// Adds the inputs' bases times the public values, each multiplied by `scale`, to `sum`.
static void add_inputs(ref_point *sum, const verifying_key *key, const scalar *publics,
                       mpz_srcptr scale) {
    const ref_group *g1 = &ref_curve_of(key->curve->id)->groups[GROUP_G1];
    ref_point term;
    mpz_t factor, view;
    ref_point_init(&term);
    mpz_init_set_ui(factor, 1);
    for (size_t i = 0; i < key->inputs; i++) {
        if (i > 0) {
            mpz_mul(factor, ref_scalar_view(view, &publics[i - 1]), scale);
            mpz_mod(factor, factor, g1->scalars->modulus);
        }
        ref_point_load(g1, &term, key->bases + i * ref_point_bytes(g1));
        ref_point_mul(g1, &term, &term, factor);
        ref_point_add(g1, sum, sum, &term);
    }
    mpz_clear(factor);
    ref_point_clear(&term);
}

static void load_plain(const ref_field *field, mpz_ptr plain, const scalar *value) {
    mpz_t view;
    mpz_mul(plain, ref_scalar_view(view, value), field->r_inverse);
    mpz_mod(plain, plain, field->modulus);
}

// `a` and `b` are those sides' values at tau, and are used up. `scale` makes the publics plain.
static proof proof_of(const proving_key *key, const trapdoor *secret, mpz_ptr a, mpz_ptr b,
                      const scalar *publics, mpz_srcptr scale, const blinding *hiding) {
    const ref_curve *curve = ref_curve_of(key->verifier.curve->id);
    const ref_field *field = &curve->scalars;
    const ref_group *g1 = &curve->groups[GROUP_G1];
    enum { ALPHA, BETA, GAMMA, DELTA, SECRETS };
    const scalar *given[] = {&secret->alpha, &secret->beta, &secret->gamma, &secret->delta};
    mpz_t plain[SECRETS], view;
    for (size_t i = 0; i < SECRETS; i++) {
        mpz_init(plain[i]);
        load_plain(field, plain[i], given[i]);
    }
    proof expected = {0};
    mpz_add(a, a, plain[ALPHA]);
    mpz_addmul(a, plain[DELTA], ref_scalar_view(view, &hiding->s));
    ref_multiple_store(g1, &expected.a, a);
    mpz_add(b, b, plain[BETA]);
    mpz_addmul(b, plain[DELTA], ref_scalar_view(view, &hiding->t));
    ref_multiple_store(&curve->groups[GROUP_G2], &expected.b, b);

    // delta C = (A B - alpha beta) G - gamma P, where P is the sum over the inputs.
    ref_point c, inputs;
    ref_point_init(&c);
    ref_point_init(&inputs);
    add_inputs(&inputs, &key->verifier, publics, scale);
    ref_point_mul(g1, &inputs, &inputs, plain[GAMMA]);
    ref_point_negate(g1, &inputs);
    mpz_mul(a, a, b);
    mpz_submul(a, plain[ALPHA], plain[BETA]);
    mpz_mod(a, a, field->modulus);
    ref_point_of(g1, &c, a);
    ref_point_add(g1, &c, &c, &inputs);
    mpz_invert(a, plain[DELTA], field->modulus);
    ref_point_mul(g1, &c, &c, a);
    ref_point_store(g1, &expected.c, &c);

    ref_point_clear(&inputs);
    ref_point_clear(&c);
    for (size_t i = 0; i < SECRETS; i++)
        mpz_clear(plain[i]);
    return expected;
}

proof ref_proof_expect(const proving_key *key, const trapdoor *secret, const synthesis *made,
                       const blinding *hiding) {
    const ref_field *field = &ref_curve_of(key->verifier.curve->id)->scalars;
    row_values values = row_values_of(made);
    mpz_t tau, a, b;
    mpz_inits(tau, a, b, NULL);
    load_plain(field, tau, &secret->tau);
    ref_side_at(field, a, &values, SIDE_A, key->form, key->log_n, tau);
    ref_side_at(field, b, &values, SIDE_B, key->form, key->log_n, tau);
    proof expected = proof_of(key, secret, a, b, made->assignment + 1, field->r_inverse, hiding);
    mpz_clears(tau, a, b, NULL);
    return expected;
}

typedef struct {
    const ref_field *field;
    const matrices *rows;
    row_side side;
    const scalar *witness;
    scalar *values;
} evaluation;

// Coefficients in Montgomery form times a plain witness give values in Montgomery form.
static void evaluate_range(void *opaque, size_t first, size_t end) {
    const evaluation *work = opaque;
    const matrix *side = &work->rows->of[work->side];
    mpz_t sum, coefficient, value;
    mpz_init(sum);
    for (size_t row = first; row < end; row++) {
        mpz_set_ui(sum, 0);
        for (const matrix_term *next = side->terms + side->starts[row];
             next < side->terms + side->starts[row + 1]; next++)
            mpz_addmul(sum,
                       ref_scalar_view(coefficient, &work->rows->coefficients[next->coefficient]),
                       ref_scalar_view(value, &work->witness[next->wire]));
        if (mpz_cmp(sum, work->field->modulus) >= 0)
            mpz_mod(sum, sum, work->field->modulus);
        ref_integer_store(&work->values[row], work->field->limbs, sum);
    }
    mpz_clear(sum);
}

proof ref_proof_expect_of_witness(const proving_key *key, const trapdoor *secret,
                                  const scalar *witness, const blinding *hiding, scalar *room) {
    enum { SHARE = 1 << 14 };
    const ref_field *field = &ref_curve_of(key->verifier.curve->id)->scalars;
    row_values values = {{room, room}, key->rows.size.rows};
    mpz_t tau, at_tau[SIDE_C], one;
    mpz_inits(tau, at_tau[SIDE_A], at_tau[SIDE_B], NULL);
    load_plain(field, tau, &secret->tau);
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        threads_share(threads_available(), evaluate_range,
                      &(evaluation){field, &key->rows, side, witness, room}, values.rows, SHARE);
        ref_side_at(field, at_tau[side], &values, side, key->form, key->log_n, tau);
    }
    proof expected = proof_of(key, secret, at_tau[SIDE_A], at_tau[SIDE_B], witness + 1,
                              ref_scalar_view(one, &(const scalar){{1}}), hiding);
    mpz_clears(tau, at_tau[SIDE_A], at_tau[SIDE_B], NULL);
    return expected;
}

bool ref_proof_holds(const verifying_key *key, const proof *given, const scalar *publics) {
    enum { PAIRS = 4 };
    const ref_curve *curve = ref_curve_of(key->curve->id);
    const any_point none = {{0}};
    const any_point *lefts[PAIRS] = {&given->a, &key->alpha1, &given->c, &none};
    const any_point *rights[PAIRS] = {&given->b, &key->beta2, &key->delta2, &key->gamma2};
    ref_point g1[PAIRS], g2[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        ref_point_init(&g1[i]);
        ref_point_init(&g2[i]);
        ref_point_load(&curve->groups[GROUP_G1], &g1[i], lefts[i]);
        ref_point_load(&curve->groups[GROUP_G2], &g2[i], rights[i]);
    }
    mpz_t one;
    ref_point_negate(&curve->groups[GROUP_G1], &g1[0]);
    add_inputs(&g1[PAIRS - 1], key, publics, ref_scalar_view(one, &(const scalar){{1}}));
    bool holds = ref_pairings_cancel(curve, g1, g2, PAIRS);
    for (size_t i = 0; i < PAIRS; i++) {
        ref_point_clear(&g1[i]);
        ref_point_clear(&g2[i]);
    }
    return holds;
}

status ref_proof_compare(const proof *made, const proof *expected, reason *why) {
    const char *wrong = memcmp(&made->a, &expected->a, sizeof made->a) != 0   ? "pi_a"
                        : memcmp(&made->b, &expected->b, sizeof made->b) != 0 ? "pi_b"
                        : memcmp(&made->c, &expected->c, sizeof made->c) != 0 ? "pi_c"
                                                                              : NULL;
    return wrong ? FAIL(why, STATUS_FAULT,
                        "%s is not the point that this key, witness and blinding must give", wrong)
                 : STATUS_OK;
}
