#include "ref/pairing.h"

// Fp12 as polynomials in w over Fp. With xi = k + u, u is w^6 - k, and so w^12 = 2k w^6 - k^2 - 1.
enum { DEGREE = 12, HALF = DEGREE / 2 };

typedef struct {
    mpz_t of[2 * DEGREE]; // the upper half is zero between operations
} polynomial;

static void polynomial_init(polynomial *p, unsigned long constant) {
    for (size_t i = 0; i < COUNT_OF(p->of); i++)
        mpz_init_set_ui(p->of[i], i == 0 ? constant : 0);
}

static void polynomial_clear(polynomial *p) {
    for (size_t i = 0; i < COUNT_OF(p->of); i++)
        mpz_clear(p->of[i]);
}

// `b` may be `a`.
static void multiply(const ref_curve *curve, polynomial *a, const polynomial *b) {
    unsigned long k = mpz_get_ui(curve->xi.c[0]);
    polynomial product;
    polynomial_init(&product, 0);
    for (size_t i = 0; i < DEGREE; i++)
        for (size_t j = 0; j < DEGREE; j++)
            mpz_addmul(product.of[i + j], a->of[i], b->of[j]);
    for (size_t i = COUNT_OF(product.of); i-- > DEGREE;) {
        mpz_addmul_ui(product.of[i - HALF], product.of[i], 2 * k);
        mpz_submul_ui(product.of[i - DEGREE], product.of[i], k * k + 1);
    }
    for (size_t i = 0; i < DEGREE; i++)
        mpz_mod(a->of[i], product.of[i], curve->groups[GROUP_G1].field.modulus);
    polynomial_clear(&product);
}

// A coordinate of G2 off its twist: times w^power on BN, and otherwise over it, which is times
// w^(6 - power) / xi.
static void untwist(const ref_curve *curve, polynomial *out, const ref_element *coordinate,
                    size_t power) {
    const ref_field *field = &curve->groups[GROUP_G2].field;
    ref_element scaled;
    ref_element_init(&scaled);
    mpz_set_ui(scaled.c[0], 1);
    if (!curve->is_bn) {
        ref_invert(field, &scaled, &curve->xi);
        power = HALF - power;
    }
    ref_mul(field, &scaled, &scaled, coordinate);
    polynomial_init(out, 0);
    mpz_set(out->of[power], scaled.c[0]);
    mpz_submul(out->of[power], scaled.c[1], curve->xi.c[0]);
    mpz_set(out->of[power + HALF], scaled.c[1]);
    ref_element_clear(&scaled);
}

// Multiplies `f` by the line through `walker` and `addend` at (x, y), and adds them. A vertical
// line lies in a subfield, which the last exponent removes.
static void step(const ref_curve *curve, polynomial *f, ref_point *walker, const ref_point *addend,
                 const polynomial *x, const polynomial *y) {
    const ref_group *g1 = &curve->groups[GROUP_G1];
    ref_element slope;
    ref_element_init(&slope);
    if (ref_point_slope(g1, &slope, walker, addend)) {
        polynomial line;
        polynomial_init(&line, 0);
        mpz_mul(line.of[0], slope.c[0], walker->x.c[0]);
        mpz_sub(line.of[0], line.of[0], walker->y.c[0]);
        for (size_t i = 0; i < DEGREE; i++) {
            mpz_add(line.of[i], line.of[i], y->of[i]);
            mpz_submul(line.of[i], slope.c[0], x->of[i]);
        }
        multiply(curve, f, &line);
        ref_point_add_along(g1, walker, walker, addend, &slope);
        polynomial_clear(&line);
    }
    ref_element_clear(&slope);
}

static void multiply_by_miller(const ref_curve *curve, polynomial *product, const ref_point *p,
                               const ref_point *q) {
    polynomial f, x, y;
    ref_point walker;
    polynomial_init(&f, 1);
    untwist(curve, &x, &q->x, 2);
    untwist(curve, &y, &q->y, 3);
    ref_point_init(&walker);
    ref_point_set(&walker, p);
    for (size_t bit = mpz_sizeinbase(curve->scalars.modulus, 2) - 1; bit-- > 0;) {
        multiply(curve, &f, &f);
        step(curve, &f, &walker, &walker, &x, &y);
        if (mpz_tstbit(curve->scalars.modulus, bit))
            step(curve, &f, &walker, p, &x, &y);
    }
    multiply(curve, product, &f);
    ref_point_clear(&walker);
    polynomial_clear(&y);
    polynomial_clear(&x);
    polynomial_clear(&f);
}

bool ref_pairings_cancel(const ref_curve *curve, const ref_point *g1, const ref_point *g2,
                         size_t count) {
    polynomial product, power;
    polynomial_init(&product, 1);
    polynomial_init(&power, 1);
    for (size_t i = 0; i < count; i++)
        if (!ref_element_is_zero(&g1[i].y) && !ref_element_is_zero(&g2[i].y))
            multiply_by_miller(curve, &product, &g1[i], &g2[i]);

    // (q^12 - 1) / r
    mpz_t exponent;
    mpz_init(exponent);
    mpz_pow_ui(exponent, curve->groups[GROUP_G1].field.modulus, DEGREE);
    mpz_fdiv_q(exponent, exponent, curve->scalars.modulus);
    for (size_t bit = mpz_sizeinbase(exponent, 2); bit-- > 0;) {
        multiply(curve, &power, &power);
        if (mpz_tstbit(exponent, bit))
            multiply(curve, &power, &product);
    }
    bool is_one = true;
    for (size_t i = 0; i < DEGREE; i++)
        is_one &= mpz_cmp_ui(power.of[i], i == 0) == 0;
    mpz_clear(exponent);
    polynomial_clear(&power);
    polynomial_clear(&product);
    return is_one;
}
