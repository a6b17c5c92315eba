// The optimal ate pairing, in affine coordinates: defines CURVE_pairing, a pairing_function. Takes
// CURVE and CURVE_CONSTANTS, whose generated constants say:
//   LOOP, LOOP_IS_NEGATIVE  the length of Miller's loop
//   IS_BN                   whether two more lines end it, and the twist divides by xi
//   HARD_PART               the last exponent, as four digits in base q

#include "ec/pairing.h"
#include "field/scalar_math.h"

#define FP JOIN(CURVE, fp)
#define FP2 JOIN(CURVE, fp2)
#define FP12 JOIN(CURVE, fp12)
#define G1 JOIN(CURVE, g1_affine)
#define G2 JOIN(CURVE, g2_affine)
#define PAIRING(name) JOIN(CURVE_CONSTANTS, name)

#define FIELD FP12
#define BASE FP2
#define PRIME FP
#define CONSTANTS CURVE_CONSTANTS
#include "field/fp12.tmpl.h"

// Multiplies `f` by the line through `walker` and `addend`, at `at`, and moves `walker` to their
// sum. For points of order r no line of the loop is vertical.
static void miller_step(FP12 *f, G2 *walker, G2 addend, const G1 *at) {
    FP2 rise, run, slope;
    if (JOIN(FP2, equal)(&walker->x, &addend.x)) {
        JOIN(FP2, sqr)(&run, &addend.x);
        JOIN(FP2, add)(&rise, &run, &run);
        JOIN(FP2, add)(&rise, &rise, &run);
        JOIN(FP2, add)(&run, &addend.y, &addend.y);
    } else {
        JOIN(FP2, sub)(&rise, &addend.y, &walker->y);
        JOIN(FP2, sub)(&run, &addend.x, &walker->x);
    }
    JOIN(FP2, invert)(&slope, &run);
    JOIN(FP2, mul)(&slope, &slope, &rise);

    // Off the twist a point is (x w^2, y w^3) on BN, and (x / w^2, y / w^3) otherwise. A factor of
    // w^3 lies in a subfield, which the last exponent removes.
    FP12 line = {0};
    FP2 *of_y = &line.of[PAIRING(IS_BN) ? 0 : 3], *of_x = &line.of[PAIRING(IS_BN) ? 1 : 2];
    FP2 *rest = &line.of[PAIRING(IS_BN) ? 3 : 0];
    of_y->c0 = at->y;
    JOIN(FP, neg)(&of_x->c0, &at->x);
    JOIN(FP2, mul)(of_x, of_x, &slope);
    JOIN(FP2, mul)(rest, &slope, &addend.x);
    JOIN(FP2, sub)(rest, rest, &addend.y);
    JOIN(FP12, mul)(f, f, &line);

    JOIN(FP2, add)(&run, &walker->x, &addend.x);
    JOIN(FP2, sqr)(&walker->x, &slope);
    JOIN(FP2, sub)(&walker->x, &walker->x, &run);
    JOIN(FP2, mul)(&walker->y, &slope, &walker->x);
    JOIN(FP2, sub)(&walker->y, rest, &walker->y);
}

static FP12 miller_loop(const G1 *const *lefts, const G2 *const *rights, size_t count) {
    static const scalar loop = {PAIRING(LOOP)};
    G2 walkers[PAIRINGS_MAX];
    FP12 f;
    JOIN(FP12, set_one)(&f);
    for (size_t i = 0; i < count; i++)
        walkers[i] = *rights[i];
    size_t bit = SCALAR_BITS_MAX - 1;
    while (!scalar_bit(&loop, bit))
        bit--;
    while (bit-- > 0) {
        JOIN(FP12, mul)(&f, &f, &f);
        for (size_t i = 0; i < count; i++) {
            miller_step(&f, &walkers[i], walkers[i], lefts[i]);
            if (scalar_bit(&loop, bit))
                miller_step(&f, &walkers[i], *rights[i], lefts[i]);
        }
    }
    // Q's image under Frobenius, and then minus the image of that.
    for (size_t i = 0; i < count && PAIRING(IS_BN); i++) {
        G2 image = *rights[i];
        for (int turn = 0; turn < 2; turn++) {
            JOIN(FP12, frobenius_term)(&image.x, 2);
            JOIN(FP12, frobenius_term)(&image.y, 3);
            miller_step(&f, &walkers[i], image, lefts[i]);
            JOIN(FP2, neg)(&image.y, &image.y);
        }
    }
    return PAIRING(LOOP_IS_NEGATIVE) ? JOIN(FP12, frobenius)(f, 6) : f;
}

// Raises to (q^6 - 1)(q^2 + 1), and then to the hard part, its four digits side by side.
static FP12 final_power(FP12 f) {
    static const FP digits[4] = PAIRING(HARD_PART);
    FP12 other, products[1 << 4];
    JOIN(FP12, invert)(&other, &f);
    f = JOIN(FP12, frobenius)(f, 6);
    JOIN(FP12, mul)(&f, &f, &other);
    other = JOIN(FP12, frobenius)(f, 2);
    JOIN(FP12, mul)(&f, &f, &other);

    JOIN(FP12, set_one)(&products[0]);
    for (size_t known = 1; known < COUNT_OF(products); known *= 2) {
        for (size_t i = 0; i < known; i++)
            JOIN(FP12, mul)(&products[known + i], &f, &products[i]);
        f = JOIN(FP12, frobenius)(f, 1);
    }
    f = products[0];
    for (size_t bit = PAIRING(FP_BITS); bit-- > 0;) {
        size_t which = 0;
        for (size_t i = 0; i < COUNT_OF(digits); i++)
            which |= (digits[i].limbs[bit / 64] >> bit % 64 & 1) << i;
        JOIN(FP12, mul)(&f, &f, &f);
        JOIN(FP12, mul)(&f, &f, &products[which]);
    }
    return f;
}

static bool JOIN(CURVE, pairing)(pairing_value *product, const void *const *g1,
                                 const void *const *g2, size_t count) {
    CHECK(count <= PAIRINGS_MAX);
    const G1 *lefts[PAIRINGS_MAX];
    const G2 *rights[PAIRINGS_MAX];
    size_t finite = 0;
    for (size_t i = 0; i < count; i++) {
        lefts[finite] = g1[i];
        rights[finite] = g2[i];
        finite += !point_is_infinite(g1[i], sizeof(G1)) && !point_is_infinite(g2[i], sizeof(G2));
    }
    FP12 value = final_power(miller_loop(lefts, rights, finite)), one;
    if (product)
        memcpy(product, &value, sizeof value);
    JOIN(FP12, set_one)(&one);
    return memcmp(&value, &one, sizeof one) == 0;
}

#undef PAIRING
#undef G2
#undef G1
#undef FP12
#undef FP2
#undef FP
