#include "ref/field.h"

#include <string.h>

#include "base/check.h"

void ref_field_init(ref_field *field, const char *modulus, size_t degree) {
    CHECK(mpz_init_set_str(field->modulus, modulus, 0) == 0);
    field->limbs = mpz_size(field->modulus);
    field->degree = degree;
    mpz_inits(field->r, field->r_inverse, NULL);
    mpz_setbit(field->r, 64 * field->limbs);
    mpz_mod(field->r, field->r, field->modulus);
    mpz_invert(field->r_inverse, field->r, field->modulus);
}

void ref_element_init(ref_element *element) {
    mpz_init(element->c[0]);
    mpz_init(element->c[1]);
}

void ref_element_clear(ref_element *element) {
    mpz_clear(element->c[0]);
    mpz_clear(element->c[1]);
}

void ref_element_set(ref_element *out, const ref_element *a) {
    mpz_set(out->c[0], a->c[0]);
    mpz_set(out->c[1], a->c[1]);
}

bool ref_element_equal(const ref_element *a, const ref_element *b) {
    return mpz_cmp(a->c[0], b->c[0]) == 0 && mpz_cmp(a->c[1], b->c[1]) == 0;
}

bool ref_element_is_zero(const ref_element *a) {
    return mpz_sgn(a->c[0]) == 0 && mpz_sgn(a->c[1]) == 0;
}

void ref_add(const ref_field *field, ref_element *out, const ref_element *a, const ref_element *b) {
    for (size_t i = 0; i < field->degree; i++) {
        mpz_add(out->c[i], a->c[i], b->c[i]);
        if (mpz_cmp(out->c[i], field->modulus) >= 0)
            mpz_sub(out->c[i], out->c[i], field->modulus);
    }
}

void ref_sub(const ref_field *field, ref_element *out, const ref_element *a, const ref_element *b) {
    for (size_t i = 0; i < field->degree; i++) {
        mpz_sub(out->c[i], a->c[i], b->c[i]);
        if (mpz_sgn(out->c[i]) < 0)
            mpz_add(out->c[i], out->c[i], field->modulus);
    }
}

void ref_mul(const ref_field *field, ref_element *out, const ref_element *a, const ref_element *b) {
    ref_element product;
    ref_element_init(&product);
    mpz_mul(product.c[0], a->c[0], b->c[0]);
    if (field->degree == 2) {
        mpz_submul(product.c[0], a->c[1], b->c[1]);
        mpz_mul(product.c[1], a->c[0], b->c[1]);
        mpz_addmul(product.c[1], a->c[1], b->c[0]);
    }
    for (size_t i = 0; i < field->degree; i++)
        mpz_mod(out->c[i], product.c[i], field->modulus);
    ref_element_clear(&product);
}

void ref_pow(const ref_field *field, ref_element *out, const ref_element *a, mpz_srcptr exponent) {
    ref_element power;
    ref_element_init(&power);
    mpz_set_ui(power.c[0], 1);
    for (size_t bit = mpz_sizeinbase(exponent, 2); bit-- > 0;) {
        ref_mul(field, &power, &power, &power);
        if (mpz_tstbit(exponent, bit))
            ref_mul(field, &power, &power, a);
    }
    ref_element_set(out, &power);
    ref_element_clear(&power);
}

void ref_invert(const ref_field *field, ref_element *out, const ref_element *a) {
    mpz_t norm;
    mpz_init(norm);
    mpz_mul(norm, a->c[0], a->c[0]);
    mpz_addmul(norm, a->c[1], a->c[1]);
    if (!mpz_invert(norm, norm, field->modulus))
        mpz_set_ui(norm, 0);
    for (size_t i = 0; i < field->degree; i++) {
        mpz_mul(out->c[i], a->c[i], norm);
        mpz_mod(out->c[i], out->c[i], field->modulus);
        mpz_neg(norm, norm);
    }
    mpz_clear(norm);
}

size_t ref_element_bytes(const ref_field *field) {
    return field->degree * field->limbs * sizeof(uint64_t);
}

void ref_integer_store(void *limbs, size_t count, mpz_srcptr value) {
    CHECK(mpz_sgn(value) >= 0 && mpz_size(value) <= count);
    memset(limbs, 0, count * sizeof(uint64_t));
    memcpy(limbs, mpz_limbs_read(value), mpz_size(value) * sizeof(uint64_t));
}

mpz_srcptr ref_scalar_view(mpz_ptr view, const scalar *value) {
    return mpz_roinit_n(view, value->limbs, COUNT_OF(value->limbs));
}

void ref_element_store(const ref_field *field, void *limbs, const ref_element *element) {
    mpz_t scaled;
    mpz_init(scaled);
    for (size_t i = 0; i < field->degree; i++) {
        mpz_mul(scaled, element->c[i], field->r);
        mpz_mod(scaled, scaled, field->modulus);
        ref_integer_store((uint64_t *)limbs + i * field->limbs, field->limbs, scaled);
    }
    mpz_clear(scaled);
}

void ref_element_load(const ref_field *field, ref_element *element, const void *limbs) {
    for (size_t i = 0; i < field->degree; i++) {
        mpz_t view;
        mpz_roinit_n(view, (const uint64_t *)limbs + i * field->limbs, (mp_size_t)field->limbs);
        mpz_mul(element->c[i], view, field->r_inverse);
        mpz_mod(element->c[i], element->c[i], field->modulus);
    }
}

void ref_plain_copy(const ref_field *field, scalar *plain, const scalar *values, size_t count) {
    ref_element element;
    ref_element_init(&element);
    for (size_t i = 0; i < count; i++) {
        ref_element_load(field, &element, &values[i]);
        ref_integer_store(&plain[i], field->limbs, element.c[0]);
    }
    ref_element_clear(&element);
}

size_t ref_first_unreduced(const ref_field *field, const scalar *values, size_t count) {
    const uint64_t *modulus = mpz_limbs_read(field->modulus);
    size_t i = 0;
    while (i < count && mpn_cmp(values[i].limbs, modulus, (mp_size_t)field->limbs) < 0)
        i++;
    return i;
}

void ref_random_limbs(const ref_field *field, uint64_t *limbs, rng *generator) {
    const uint64_t *modulus = mpz_limbs_read(field->modulus);
    do {
        for (size_t i = 0; i < field->limbs; i++)
            limbs[i] = rng_next(generator);
        limbs[field->limbs - 1] >>= __builtin_clzll(modulus[field->limbs - 1]);
    } while (mpn_cmp(limbs, modulus, (mp_size_t)field->limbs) >= 0);
}

void ref_edge_limbs(const ref_field *field, uint64_t *limbs, rng *generator) {
    uint32_t bits = (uint32_t)mpz_sizeinbase(field->modulus, 2);
    mpz_t value;
    mpz_init(value);
    switch (rng_below(generator, 6)) {
    case 0:
        break;
    case 1:
        mpz_fdiv_q_2exp(value, field->modulus, 1);
        break;
    case 2:
        mpz_setbit(value, rng_below(generator, bits));
        break;
    case 3:
        mpz_set(value, field->r);
        break;
    case 4:
        for (uint32_t bit = 0, set = rng_below(generator, 2); bit + 1 < bits; bit++) {
            set ^= rng_below(generator, 48) == 0;
            if (set)
                mpz_setbit(value, bit);
        }
        break;
    default:
        ref_random_limbs(field, limbs, generator);
        mpz_import(value, field->limbs, -1, sizeof *limbs, 0, 0, limbs);
    }
    mpz_add_ui(value, value, rng_below(generator, 3));
    mpz_sub_ui(value, value, 1);
    if (rng_below(generator, 4) == 0)
        mpz_neg(value, value);
    mpz_mod(value, value, field->modulus);
    ref_integer_store(limbs, field->limbs, value);
    mpz_clear(value);
}
