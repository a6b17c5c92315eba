#include "ref/curve.h"

#include <pthread.h>

#include "base/check.h"

typedef struct {
    const char *name, *base_modulus, *order;
    const char *generators[GROUP_COUNT][4]; // x.c0, x.c1, y.c0, y.c1
    bool is_bn;
    const char *seed;
    unsigned xi_real; // xi is this plus u
} definition;

// The standard generators. The constant b is implied by them, and no formula needs it.
static const definition definitions[CURVE_COUNT] = {
    [CURVE_BLS12_381] = {"bls12_381",
                         "0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf"
                         "6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
                         "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001",
                         {{"0x17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905"
                           "a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
                           "0",
                           "0x08b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af6"
                           "00db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1",
                           "0"},
                          {"0x024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02"
                           "b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
                           "0x13e02b6052719f607dacd3a088274f65596bd0d09920b61a"
                           "b5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e",
                           "0x0ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a7"
                           "6d429a695160d12c923ac9cc3baca289e193548608b82801",
                           "0x0606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af"
                           "267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be"}},
                         false,
                         "-0xd201000000010000",
                         1},
    [CURVE_BN254] =
        {"bn254",
         "0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47",
         "0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001",
         {{"1", "0", "2", "0"},
          {"10857046999023057135944570762232829481370756359578518086990519993285655852781",
           "11559732032986387107991004021392285783925812861821192530917403151452391805634",
           "8495653923123431417604973247489272438418190587263600148770280649306958101930",
           "4082367875863433681332203403145435568316851327593401208105741076214120093531"}},
         true,
         "4965661367192848881",
         9},
};

enum { DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS, PLACES = 256 / DIGIT_BITS };

// The generator times each digit in each place. They are made on first use.
struct ref_multiples {
    pthread_mutex_t lock;
    bool are_made;
    ref_point of[PLACES][DIGITS];
};

static ref_curve curves[CURVE_COUNT];
static struct ref_multiples multiples[CURVE_COUNT][GROUP_COUNT];

static void read_definitions(void) {
    for (size_t i = 0; i < CURVE_COUNT; i++) {
        curves[i].name = definitions[i].name;
        curves[i].is_bn = definitions[i].is_bn;
        CHECK(mpz_init_set_str(curves[i].seed, definitions[i].seed, 0) == 0);
        mpz_init_set_ui(curves[i].xi.c[0], definitions[i].xi_real);
        mpz_init_set_ui(curves[i].xi.c[1], 1);
        ref_field_init(&curves[i].scalars, definitions[i].order, 1);
        for (size_t g = 0; g < GROUP_COUNT; g++) {
            ref_group *group = &curves[i].groups[g];
            const char *const *digits = definitions[i].generators[g];
            group->scalars = &curves[i].scalars;
            group->multiples = &multiples[i][g];
            pthread_mutex_init(&group->multiples->lock, NULL);
            ref_field_init(&group->field, definitions[i].base_modulus, g + 1);
            for (size_t c = 0; c < 2; c++) {
                CHECK(mpz_init_set_str(group->generator.x.c[c], digits[c], 0) == 0);
                CHECK(mpz_init_set_str(group->generator.y.c[c], digits[2 + c], 0) == 0);
            }
        }
    }
}

const ref_curve *ref_curve_of(curve_id curve) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_definitions);
    return &curves[curve];
}

void ref_point_init(ref_point *point) {
    ref_element_init(&point->x);
    ref_element_init(&point->y);
}

void ref_point_clear(ref_point *point) {
    ref_element_clear(&point->x);
    ref_element_clear(&point->y);
}

void ref_point_set(ref_point *out, const ref_point *a) {
    ref_element_set(&out->x, &a->x);
    ref_element_set(&out->y, &a->y);
}

void ref_point_negate(const ref_group *group, ref_point *point) {
    for (size_t i = 0; i < group->field.degree; i++) {
        mpz_neg(point->y.c[i], point->y.c[i]);
        mpz_mod(point->y.c[i], point->y.c[i], group->field.modulus);
    }
}

void ref_point_add_along(const ref_group *group, ref_point *out, const ref_point *a,
                         const ref_point *b, const ref_element *slope) {
    const ref_field *field = &group->field;
    ref_point sum;
    ref_point_init(&sum);
    ref_mul(field, &sum.x, slope, slope);
    ref_sub(field, &sum.x, &sum.x, &a->x);
    ref_sub(field, &sum.x, &sum.x, &b->x);
    ref_sub(field, &sum.y, &a->x, &sum.x);
    ref_mul(field, &sum.y, &sum.y, slope);
    ref_sub(field, &sum.y, &sum.y, &a->y);
    ref_point_set(out, &sum);
    ref_point_clear(&sum);
}

bool ref_point_slope(const ref_group *group, ref_element *slope, const ref_point *a,
                     const ref_point *b) {
    const ref_field *field = &group->field;
    ref_element run;
    ref_element_init(&run);
    if (ref_element_equal(&a->x, &b->x)) {
        ref_mul(field, &run, &a->x, &a->x);
        ref_add(field, slope, &run, &run);
        ref_add(field, slope, slope, &run);
        ref_add(field, &run, &a->y, &b->y);
    } else {
        ref_sub(field, slope, &b->y, &a->y);
        ref_sub(field, &run, &b->x, &a->x);
    }
    bool finite = !ref_element_is_zero(&run);
    ref_invert(field, &run, &run);
    ref_mul(field, slope, slope, &run);
    ref_element_clear(&run);
    return finite;
}

void ref_point_add(const ref_group *group, ref_point *out, const ref_point *a, const ref_point *b) {
    if (ref_element_is_zero(&a->y) || ref_element_is_zero(&b->y)) {
        ref_point_set(out, ref_element_is_zero(&a->y) ? b : a);
        return;
    }
    ref_element slope;
    ref_element_init(&slope);
    if (ref_point_slope(group, &slope, a, b)) {
        ref_point_add_along(group, out, a, b, &slope);
    } else {
        ref_element_set(&out->x, &slope);
        ref_element_set(&out->y, &slope);
    }
    ref_element_clear(&slope);
}

void ref_point_mul(const ref_group *group, ref_point *out, const ref_point *base,
                   mpz_srcptr multiple) {
    ref_point sum;
    ref_point_init(&sum);
    for (size_t bit = mpz_sizeinbase(multiple, 2); bit-- > 0;) {
        ref_point_add(group, &sum, &sum, &sum);
        if (mpz_tstbit(multiple, bit))
            ref_point_add(group, &sum, &sum, base);
    }
    ref_point_set(out, &sum);
    ref_point_clear(&sum);
}

static const struct ref_multiples *multiples_of(const ref_group *group) {
    struct ref_multiples *table = group->multiples;
    pthread_mutex_lock(&table->lock);
    for (size_t place = 0; place < PLACES && !table->are_made; place++) {
        ref_point *row = table->of[place];
        for (size_t digit = 0; digit < DIGITS; digit++)
            ref_point_init(&row[digit]);
        if (place == 0)
            ref_point_set(&row[1], &group->generator);
        else
            ref_point_add(group, &row[1], &table->of[place - 1][DIGITS - 1],
                          &table->of[place - 1][1]);
        for (size_t digit = 2; digit < DIGITS; digit++)
            ref_point_add(group, &row[digit], &row[digit - 1], &row[1]);
    }
    table->are_made = true;
    pthread_mutex_unlock(&table->lock);
    return table;
}

void ref_point_of(const ref_group *group, ref_point *out, mpz_srcptr multiple) {
    const struct ref_multiples *table = multiples_of(group);
    ref_point sum;
    mpz_t rest;
    ref_point_init(&sum);
    CHECK(mpz_sizeinbase(multiple, 2) <= (size_t)PLACES * DIGIT_BITS);
    mpz_init_set(rest, multiple);
    for (size_t place = 0; mpz_sgn(rest) != 0; place++)
        ref_point_add(group, &sum, &sum, &table->of[place][mpz_fdiv_q_ui(rest, rest, DIGITS)]);
    ref_point_set(out, &sum);
    mpz_clear(rest);
    ref_point_clear(&sum);
}

size_t ref_point_bytes(const ref_group *group) {
    return 2 * ref_element_bytes(&group->field);
}

void ref_point_store(const ref_group *group, void *bytes, const ref_point *point) {
    ref_element_store(&group->field, bytes, &point->x);
    ref_element_store(&group->field, (char *)bytes + ref_element_bytes(&group->field), &point->y);
}

void ref_point_load(const ref_group *group, ref_point *point, const void *bytes) {
    ref_element_load(&group->field, &point->x, bytes);
    ref_element_load(&group->field, &point->y,
                     (const char *)bytes + ref_element_bytes(&group->field));
}

void ref_multiple_store(const ref_group *group, void *bytes, mpz_ptr multiple) {
    ref_point point;
    ref_point_init(&point);
    mpz_mod(multiple, multiple, group->scalars->modulus);
    ref_point_of(group, &point, multiple);
    ref_point_store(group, bytes, &point);
    ref_point_clear(&point);
}

// The first point of the curve with a small x whose y^2 has odd order, which makes its root a
// power.
static void find_point(const ref_group *group, ref_point *point) {
    const ref_field *field = &group->field;
    ref_element square, turn;
    mpz_t exponent;
    ref_element_init(&square);
    ref_element_init(&turn);
    // (t + 1) / 2, where t is the odd part of the number of units.
    mpz_init(exponent);
    mpz_pow_ui(exponent, field->modulus, field->degree);
    mpz_fdiv_q_2exp(exponent, exponent, mpz_scan1(exponent, 1) + 1);
    mpz_add_ui(exponent, exponent, 1);
    do {
        mpz_add_ui(point->x.c[0], point->x.c[0], 1);
        ref_mul(field, &square, &group->generator.y, &group->generator.y);
        const ref_element *xs[] = {&group->generator.x, &point->x};
        for (size_t i = 0; i < 2; i++) {
            ref_mul(field, &turn, xs[i], xs[i]);
            ref_mul(field, &turn, &turn, xs[i]);
            (i == 0 ? ref_sub : ref_add)(field, &square, &square, &turn);
        }
        ref_pow(field, &point->y, &square, exponent);
        ref_mul(field, &turn, &point->y, &point->y);
    } while (!ref_element_equal(&turn, &square));
    mpz_clear(exponent);
    ref_element_clear(&turn);
    ref_element_clear(&square);
}

bool ref_add_stray_point(const ref_group *group, void *bytes) {
    ref_point stray, sum;
    ref_point_init(&stray);
    ref_point_init(&sum);
    find_point(group, &stray);
    ref_point_mul(group, &stray, &stray, group->scalars->modulus);
    bool exists = !ref_element_is_zero(&stray.x) || !ref_element_is_zero(&stray.y);
    ref_point_load(group, &sum, bytes);
    ref_point_add(group, &sum, &sum, &stray);
    ref_point_store(group, bytes, &sum);
    ref_point_clear(&sum);
    ref_point_clear(&stray);
    return exists;
}
