#include <ctype.h>
#include <gmp.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/json_text.h"
#include "groth16/circom/json.h"

typedef enum { FILE_KEY, FILE_PROOF, FILE_PUBLICS, FILE_OTHER } json_kind;

static const char *const kind_names[] = {"a verification key", "a proof", "a list of public values",
                                         "some other JSON"};

typedef struct {
    const char *name;
    const cpu_curve *curve;
    json_t *whole;
    char field[32]; // that is being read, for messages
    reason *why;
} reader;

// Some provers write `null` for no public values.
static json_kind kind_of(const json_t *whole) {
    if (json_is_array(whole) || json_is_null(whole))
        return FILE_PUBLICS;
    if (json_object_get(whole, "pi_a"))
        return FILE_PROOF;
    return json_object_get(whole, "vk_alpha_1") ? FILE_KEY : FILE_OTHER;
}

static status open_reader(reader *from, cursor file, json_kind wanted) {
    const char *what = file_recognise(file);
    if (what)
        return FAIL(from->why, STATUS_BAD_INPUT, "%s should be %s in JSON, but it is %s",
                    from->name, kind_names[wanted], what);
    if (json_text_parse(&from->whole, from->name, kind_names[wanted], file.at, file.left,
                        from->why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const char *protocol = json_string_value(json_object_get(from->whole, "protocol"));
    if (protocol && strcasecmp(protocol, "groth16") != 0)
        return FAIL(from->why, STATUS_BAD_INPUT, "%s should be for groth16, but it is for %.40s",
                    from->name, protocol);
    if (kind_of(from->whole) != wanted)
        return FAIL(from->why, STATUS_BAD_INPUT, "%s should be %s, but it is %s", from->name,
                    kind_names[wanted], kind_names[kind_of(from->whole)]);
    return STATUS_OK;
}

// snarkjs ignores case and punctuation in a curve's name.
static bool same_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "-_ ");
        b += strspn(b, "-_ ");
        if (!*a || tolower((unsigned char)*a) != *b)
            return !*a && !*b;
    }
}

static bool names_curve(const char *text, const cpu_curve *curve) {
    return same_name(text, curve->name) || same_name(text, curve->snarkjs_name) ||
           (strncasecmp(text, "alt", 3) == 0 && same_name(text + 3, curve->snarkjs_name));
}

static bool parse_number(mpz_ptr value, const json_t *given) {
    if (json_is_integer(given)) {
        mpz_set_si(value, json_integer_value(given));
        return true;
    }
    const char *text = json_string_value(given);
    if (!text)
        return false;
    bool hex = strncasecmp(text, "0x", 2) == 0;
    const char *digits = text + (hex ? 2 : *text == '-');
    // GMP would skip spaces.
    return *digits && !digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")] &&
           mpz_set_str(value, hex ? digits : text, hex ? 16 : 10) == 0;
}

static status read_number(const reader *from, uint64_t *limbs, const json_t *given,
                          const uint64_t *modulus_limbs, size_t count, bool montgomery) {
    mpz_t value, modulus;
    mpz_init(value);
    mpz_roinit_n(modulus, modulus_limbs, (mp_size_t)count);
    status outcome = STATUS_OK;
    if (!parse_number(value, given)) {
        outcome = FAIL(from->why, STATUS_BAD_INPUT,
                       "%s: %s has something other than a whole number in a string", from->name,
                       from->field);
    } else if (mpz_sgn(value) < 0 || mpz_cmp(value, modulus) >= 0) {
        outcome = FAIL(from->why, STATUS_INVALID,
                       "%s: %s is out of range for %s: it is negative, or not below the prime",
                       from->name, from->field, from->curve->name);
    } else {
        mpz_mul_2exp(value, value, montgomery ? 64 * count : 0);
        mpz_mod(value, value, modulus);
        for (size_t i = 0; i < count; i++)
            limbs[i] = mpz_getlimbn(value, (mp_size_t)i);
    }
    mpz_clear(value);
    return outcome;
}

static status malformed_point(const reader *from, group_id group) {
    return FAIL(from->why, STATUS_BAD_INPUT, "%s: %s should be a point, as %s", from->name,
                from->field, group == GROUP_G1 ? "[x, y, 1]" : "[[x0, x1], [y0, y1], [1, 0]]");
}

static status read_element(const reader *from, uint64_t *limbs, const json_t *given, group_id group,
                           bool montgomery) {
    size_t count = base_limbs(from->curve);
    if (group == GROUP_G2 && json_array_size(given) != 2)
        return malformed_point(from, group);
    status outcome = STATUS_OK;
    for (size_t i = 0; i <= group && outcome == STATUS_OK; i++)
        outcome = read_number(from, limbs + i * count,
                              group == GROUP_G1 ? given : json_array_get(given, i),
                              from->curve->base_modulus, count, montgomery);
    return outcome;
}

// The third coordinate is 1, or 0 for infinity, or left out.
static status read_point(const reader *from, void *point, const json_t *given, group_id group) {
    size_t bytes = from->curve->groups[group].point_bytes, size = json_array_size(given);
    if (size != 2 && size != 3)
        return malformed_point(from, group);
    uint64_t *x = point, *y = x + bytes / (2 * sizeof *x);
    any_point z = {{1}};
    status outcome = read_element(from, x, json_array_get(given, 0), group, true);
    if (outcome == STATUS_OK)
        outcome = read_element(from, y, json_array_get(given, 1), group, true);
    if (outcome == STATUS_OK && size == 3)
        outcome = read_element(from, z.limbs, json_array_get(given, 2), group, false);
    if (outcome != STATUS_OK)
        return outcome;
    if (memcmp(&z, &(any_point){{z.limbs[0] != 0}}, sizeof z) != 0)
        return malformed_point(from, group);
    if (z.limbs[0] == 0)
        memset(point, 0, bytes);
    return STATUS_OK;
}

static status read_field(reader *from, any_point *point, const char *field, group_id group) {
    snprintf(from->field, sizeof from->field, "%s", field);
    const json_t *given = json_object_get(from->whole, field);
    return given ? read_point(from, point, given, group)
                 : FAIL(from->why, STATUS_BAD_INPUT, "%s has no %s", from->name, field);
}

static status read_bases(reader *from, verifying_key *key) {
    const json_t *bases = json_object_get(from->whole, "IC");
    const json_t *publics = json_object_get(from->whole, "nPublic");
    size_t bytes = key->curve->groups[GROUP_G1].point_bytes;
    key->inputs = json_array_size(bases);
    if (key->inputs == 0)
        return FAIL(from->why, STATUS_BAD_INPUT, "%s has no points in IC", from->name);
    if (json_is_number(publics) && json_number_value(publics) != (double)(key->inputs - 1))
        return FAIL(from->why, STATUS_BAD_INPUT, "%s has nPublic %g, but %zu points in IC",
                    from->name, json_number_value(publics), key->inputs);
    char *points;
    status outcome = memory_allocate((void **)&points, key->inputs * bytes, from->name, from->why);
    key->bases = points;
    for (size_t i = 0; i < key->inputs && outcome == STATUS_OK; i++) {
        snprintf(from->field, sizeof from->field, "IC[%zu]", i);
        outcome = read_point(from, points + i * bytes, json_array_get(bases, i), GROUP_G1);
    }
    return outcome;
}

static status read_key(reader *from, verifying_key *key, const cpu_curve *const *curves) {
    const char *curve = json_string_value(json_object_get(from->whole, "curve"));
    if (!curve)
        return FAIL(from->why, STATUS_BAD_INPUT, "%s does not name its curve", from->name);
    for (curve_id id = 0; id < CURVE_COUNT; id++)
        if (names_curve(curve, curves[id]))
            key->curve = from->curve = curves[id];
    if (!key->curve)
        return FAIL(from->why, STATUS_BAD_INPUT,
                    "%s is on %.40s; only BLS12-381 and BN254 are supported", from->name, curve);
    key->unsafe = json_is_string(json_object_get(from->whole, "unsafe"));
    if (read_field(from, &key->alpha1, "vk_alpha_1", GROUP_G1) != STATUS_OK ||
        read_field(from, &key->beta2, "vk_beta_2", GROUP_G2) != STATUS_OK ||
        read_field(from, &key->gamma2, "vk_gamma_2", GROUP_G2) != STATUS_OK ||
        read_field(from, &key->delta2, "vk_delta_2", GROUP_G2) != STATUS_OK)
        return STATUS_BAD_INPUT;
    status outcome = read_bases(from, key);
    return outcome == STATUS_INVALID ? STATUS_BAD_INPUT : outcome;
}

status json_read_key(verifying_key *key, const char *name, cursor file,
                     const cpu_curve *const *curves, reason *why) {
    reader from = {.name = name, .why = why};
    *key = (verifying_key){0};
    status outcome = open_reader(&from, file, FILE_KEY);
    if (outcome == STATUS_OK)
        outcome = read_key(&from, key, curves);
    json_decref(from.whole);
    if (outcome != STATUS_OK) {
        free((void *)key->bases);
        key->bases = NULL;
    }
    return outcome;
}

status json_read_proof(proof *read, const char *name, cursor file, const cpu_curve *curve,
                       reason *why) {
    reader from = {.name = name, .curve = curve, .why = why};
    *read = (proof){0};
    status outcome = open_reader(&from, file, FILE_PROOF);
    const char *named = json_string_value(json_object_get(from.whole, "curve"));
    if (outcome == STATUS_OK && named && !names_curve(named, curve))
        outcome = FAIL(why, STATUS_BAD_INPUT, "the key is on %s, but %s is on %.40s",
                       curve->snarkjs_name, name, named);
    if (outcome == STATUS_OK)
        outcome = read_field(&from, &read->a, "pi_a", GROUP_G1);
    if (outcome == STATUS_OK)
        outcome = read_field(&from, &read->b, "pi_b", GROUP_G2);
    if (outcome == STATUS_OK)
        outcome = read_field(&from, &read->c, "pi_c", GROUP_G1);
    json_decref(from.whole);
    return outcome;
}

status json_read_publics(scalar **values, size_t *count, const char *name, cursor file,
                         const cpu_curve *curve, reason *why) {
    reader from = {.name = name, .curve = curve, .why = why};
    *values = NULL;
    status outcome = open_reader(&from, file, FILE_PUBLICS);
    *count = json_array_size(from.whole);
    if (outcome == STATUS_OK)
        outcome = memory_allocate((void **)values, *count * sizeof **values, name, why);
    for (size_t i = 0; i < *count && outcome == STATUS_OK; i++) {
        snprintf(from.field, sizeof from.field, "value %zu", i);
        outcome = read_number(&from, (*values)[i].limbs, json_array_get(from.whole, i),
                              curve->scalars.modulus.limbs, COUNT_OF((*values)->limbs), false);
    }
    json_decref(from.whole);
    if (outcome != STATUS_OK) {
        free(*values);
        *values = NULL;
    }
    return outcome;
}
