#include "groth16/bellman/proof.h"

#include <gmp.h>

#include "ec/encoding.h"

enum { COMPRESSED = 0x80, LARGER_Y = 0x20, FLAGS = COMPRESSED | ENCODED_INFINITE | LARGER_Y };
enum { NUMBER_BYTES = 48, CURVE_B = 4 }; // G2 has b (1 + u)

static const struct {
    const char *name;
    size_t offset;
    group_id group;
} parts[] = {{"pi_a", offsetof(proof, a), GROUP_G1},
             {"pi_b", offsetof(proof, b), GROUP_G2},
             {"pi_c", offsetof(proof, c), GROUP_G1}};

// Of y and -y, the larger is the one whose encoding is.
static void compress(uint8_t *bytes, const group_math *group, const void *point) {
    const size_t half = group->point_bytes / 2;
    any_point own, opposite;
    memcpy(&own, point, sizeof own);
    opposite = own;
    group->negate(&opposite);
    points_encode(group, &own, 1);
    points_encode(group, &opposite, 1);
    memcpy(bytes, &own, half);
    bytes[0] |= memcmp(&own, &opposite, 2 * half) > 0 ? COMPRESSED | LARGER_Y : COMPRESSED;
}

void bellman_write_proof(uint8_t *bytes, const proof *made, const cpu_curve *curve) {
    CHECK(curve->id == CURVE_BLS12_381);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const group_math *group = &curve->groups[parts[i].group];
        compress(bytes, group, (const char *)made + parts[i].offset);
        bytes += group->point_bytes / 2;
    }
}

// As p is 3 modulo 4, this is a square root of `value` if it has one, and otherwise of -value.
static void take_root(mpz_ptr root, mpz_srcptr value, mpz_srcptr p) {
    mpz_t exponent;
    mpz_init(exponent);
    mpz_cdiv_q_2exp(exponent, p, 2);
    mpz_powm(root, value, exponent, p);
    mpz_clear(exponent);
}

// A square root of c[0] + c[1] u if it has one, in place. With n the root of its norm, y0^2 and
// -y1^2 are (c0 + n) / 2 and (c0 - n) / 2 in some order, and only the first is a square.
static void take_complex_root(mpz_t *c, mpz_srcptr p) {
    mpz_t n, halves[2];
    mpz_inits(n, halves[0], halves[1], NULL);
    mpz_mul(n, c[0], c[0]);
    mpz_addmul(n, c[1], c[1]);
    take_root(n, n, p);
    for (size_t i = 0; i < 2; i++) {
        (i == 0 ? mpz_add : mpz_sub)(halves[i], c[0], n);
        if (mpz_odd_p(halves[i]))
            mpz_add(halves[i], halves[i], p);
        mpz_divexact_ui(halves[i], halves[i], 2);
    }
    const size_t square = mpz_legendre(halves[0], p) < mpz_legendre(halves[1], p);
    mpz_swap(n, c[1]);
    take_root(c[0], halves[square], p);
    take_root(c[1], halves[!square], p);
    mpz_mul(halves[0], c[0], c[1]);
    mpz_submul_ui(n, halves[0], 2);
    if (!mpz_divisible_p(n, p))
        mpz_sub(c[1], p, c[1]);
    mpz_clears(n, halves[0], halves[1], NULL);
}

// Writes a y after the x of an encoded point. If there is none, the point is off the curve.
static void solve_for_y(uint8_t *encoded, const group_math *group) {
    const size_t degree = group->point_bytes / 2 / NUMBER_BYTES;
    mpz_t p, x[2], y[2], term;
    mpz_roinit_n(p, group->base->modulus, (mp_size_t)group->base->limbs);
    mpz_inits(x[0], x[1], y[0], y[1], term, NULL);
    for (size_t i = 0; i < degree; i++)
        mpz_import(x[degree - 1 - i], NUMBER_BYTES, 1, 1, 1, 0, encoded + i * NUMBER_BYTES);
    // x^3 is x0 (x0^2 - 3 x1^2) - x1 (x1^2 - 3 x0^2) u.
    for (size_t i = 0; i < degree; i++) {
        mpz_mul(y[i], x[i], x[i]);
        mpz_mul(term, x[!i], x[!i]);
        mpz_submul_ui(y[i], term, 3);
        mpz_mul(y[i], y[i], x[i]);
        mpz_mul_si(y[i], y[i], i == 0 ? 1 : -1);
        mpz_add_ui(y[i], y[i], CURVE_B);
    }
    if (degree == 1)
        take_root(y[0], y[0], p);
    else
        take_complex_root(y, p);
    for (size_t i = 0; i < degree; i++) {
        uint8_t *end = encoded + (2 * degree - i) * NUMBER_BYTES;
        mpz_export(end - divide_up(mpz_sizeinbase(y[i], 2), 8), NULL, 1, 1, 1, 0, y[i]);
    }
    mpz_clears(x[0], x[1], y[0], y[1], term, NULL);
}

// What is wrong with it, or NULL.
static const char *decompress(void *point, const group_math *group, const uint8_t *bytes) {
    uint8_t encoded[POINT_BYTES_MAX] = {0};
    if (!(bytes[0] & COMPRESSED))
        return "is not a compressed point";
    if (bytes[0] & ENCODED_INFINITE)
        return "is the point at infinity";
    memcpy(encoded, bytes, group->point_bytes / 2);
    encoded[0] &= (uint8_t)~FLAGS;
    solve_for_y(encoded, group);
    if (points_decode(group, point, encoded, 1) > 0 || !group->is_on_curve(point))
        return "is not on the curve";
    compress(encoded, group, point);
    if (encoded[0] != bytes[0])
        group->negate(point);
    return NULL;
}

status bellman_read_proof(proof *read, const uint8_t *bytes, const cpu_curve *curve, reason *why) {
    CHECK(curve->id == CURVE_BLS12_381);
    *read = (proof){0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const group_math *group = &curve->groups[parts[i].group];
        const char *flaw = decompress((char *)read + parts[i].offset, group, bytes);
        if (flaw)
            return FAIL(why, STATUS_INVALID, "%s %s", parts[i].name, flaw);
        bytes += group->point_bytes / 2;
    }
    return STATUS_OK;
}
