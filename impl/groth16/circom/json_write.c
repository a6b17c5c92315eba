// Jansson's constructors pass a failure up as NULL, so only the last step checks.
#include <gmp.h>
#include <jansson.h>

#include "groth16/circom/json.h"

enum { DIGITS_MAX = 128 };

static json_t *decimal(mpz_srcptr value) {
    char digits[DIGITS_MAX];
    return json_string(mpz_get_str(digits, 10, value));
}

static json_t *appended(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *coordinate(const cpu_curve *curve, const uint64_t *limbs) {
    mp_size_t count = (mp_size_t)base_limbs(curve);
    mpz_t value, view, modulus;
    mpz_roinit_n(modulus, curve->base_modulus, count);
    mpz_init(value);
    mpz_setbit(value, 64 * (mp_bitcnt_t)count);
    mpz_invert(value, value, modulus);
    mpz_mul(value, value, mpz_roinit_n(view, limbs, count));
    mpz_mod(value, value, modulus);
    json_t *text = decimal(value);
    mpz_clear(value);
    return text;
}

static json_t *element(const cpu_curve *curve, group_id group, const uint64_t *limbs) {
    return group == GROUP_G1 ? coordinate(curve, limbs)
                             : json_pack("[oo]", coordinate(curve, limbs),
                                         coordinate(curve, limbs + base_limbs(curve)));
}

static json_t *small_element(group_id group, const char *digit) {
    return group == GROUP_G1 ? json_string(digit) : json_pack("[ss]", digit, "0");
}

// Projective: (x, y, 1), or (0, 1, 0) for infinity.
static json_t *point_of(const cpu_curve *curve, group_id group, const void *point) {
    size_t bytes = curve->groups[group].point_bytes;
    const uint64_t *x = point, *y = x + bytes / (2 * sizeof *x);
    if (point_is_infinite(point, bytes))
        return json_pack("[ooo]", small_element(group, "0"), small_element(group, "1"),
                         small_element(group, "0"));
    return json_pack("[ooo]", element(curve, group, x), element(curve, group, y),
                     small_element(group, "1"));
}

static char *text_of(json_t *whole) {
    char *text = whole ? json_dumps(whole, JSON_INDENT(1)) : NULL;
    json_decref(whole);
    return text;
}

// snarkjs lists the even powers of w, and then the odd.
static json_t *alpha_beta(const verifying_key *key) {
    pairing_value value;
    key->curve->pairing(&value, (const void *const[]){&key->alpha1},
                        (const void *const[]){&key->beta2}, 1);
    json_t *halves[] = {json_array(), json_array()};
    for (size_t i = 0; i < PAIRING_TERMS; i++)
        halves[i % 2] =
            appended(halves[i % 2],
                     element(key->curve, GROUP_G2, value.limbs + 2 * i * base_limbs(key->curve)));
    return json_pack("[oo]", halves[0], halves[1]);
}

char *json_write_key(const verifying_key *key) {
    const cpu_curve *curve = key->curve;
    json_t *bases = json_array();
    for (size_t i = 0; i < key->inputs; i++)
        bases = appended(
            bases, point_of(curve, GROUP_G1, key->bases + i * curve->groups[GROUP_G1].point_bytes));
    return text_of(json_pack(
        "{ss* ss ss sI so so so so so so}", "unsafe",
        key->unsafe ? "The trapdoor is known, so anyone can forge proofs. For benchmarks only."
                    : NULL,
        "protocol", "groth16", "curve", curve->snarkjs_name, "nPublic", (json_int_t)key->inputs - 1,
        "vk_alpha_1", point_of(curve, GROUP_G1, &key->alpha1), "vk_beta_2",
        point_of(curve, GROUP_G2, &key->beta2), "vk_gamma_2",
        point_of(curve, GROUP_G2, &key->gamma2), "vk_delta_2",
        point_of(curve, GROUP_G2, &key->delta2), "vk_alphabeta_12", alpha_beta(key), "IC", bases));
}

char *json_write_proof(const proof *made, const cpu_curve *curve) {
    return text_of(json_pack("{so so so ss ss}", "pi_a", point_of(curve, GROUP_G1, &made->a),
                             "pi_b", point_of(curve, GROUP_G2, &made->b), "pi_c",
                             point_of(curve, GROUP_G1, &made->c), "protocol", "groth16", "curve",
                             curve->snarkjs_name));
}

char *json_write_publics(const scalar *values, size_t count) {
    json_t *list = json_array();
    mpz_t view;
    for (size_t i = 0; i < count; i++)
        list =
            appended(list, decimal(mpz_roinit_n(view, values[i].limbs, COUNT_OF(values->limbs))));
    return text_of(list);
}
