#include "field/scalar_math.h"

void scalar_mul(const scalar_field *field, scalar *out, const scalar *a, const scalar *b) {
    montgomery_mul(out->limbs, a->limbs, b->limbs, field->modulus.limbs, field->minus_inverse,
                   SCALAR_LIMBS, limbs_add_row);
}

// One column of a long product, and what it carries.
typedef struct {
    uint128 low;
    uint64_t high;
} column_sum;

static ALWAYS_INLINE void add_product(column_sum *sum, uint64_t a, uint64_t b) {
    const uint128 product = (uint128)a * b;
    sum->low += product;
    sum->high += sum->low < product;
}

scalar scalar_dot(const scalar_field *field, const scalar *a, const scalar *b, size_t count) {
    const uint64_t *modulus = field->modulus.limbs;
    uint64_t multiple[SCALAR_LIMBS];
    scalar total;
    column_sum sum = {0};
    UNROLLED
    for (int column = 0; column < 2 * SCALAR_LIMBS; column++) {
        const int first = column < SCALAR_LIMBS ? 0 : column - SCALAR_LIMBS + 1,
                  end = column < SCALAR_LIMBS ? column + 1 : SCALAR_LIMBS;
        for (size_t k = 0; k < count; k++) {
            UNROLLED
            for (int i = first; i < end; i++)
                add_product(&sum, a[k].limbs[i], b[k].limbs[column - i]);
        }
        UNROLLED
        for (int i = first; i < end; i++) {
            if (i == column)
                multiple[i] = (uint64_t)sum.low * field->minus_inverse;
            add_product(&sum, multiple[i], modulus[column - i]);
        }
        if (column >= SCALAR_LIMBS)
            total.limbs[column - SCALAR_LIMBS] = (uint64_t)sum.low;
        sum = (column_sum){(uint128)sum.high << 64 | sum.low >> 64};
    }
    for (uint64_t top = (uint64_t)sum.low; top > 0 || !scalar_is_reduced(field, &total);)
        top -= limbs_sub(total.limbs, total.limbs, modulus, SCALAR_LIMBS);
    return total;
}

scalar scalar_draw(const scalar_field *field, rng *generator) {
    scalar value;
    do
        for (size_t i = 0; i < SCALAR_LIMBS; i++)
            value.limbs[i] = rng_next(generator);
    while (!scalar_from_random(field, &value));
    return value;
}

scalar scalar_pow(const scalar_field *field, const scalar *base, const scalar *exponent) {
    scalar power = field->one;
    for (size_t bit = SCALAR_BITS_MAX; bit-- > 0;) {
        scalar_mul(field, &power, &power, &power);
        if (scalar_bit(exponent, bit))
            scalar_mul(field, &power, &power, base);
    }
    return power;
}

scalar scalar_inverse(const scalar_field *field, const scalar *a) {
    scalar minus_two;
    scalar_neg(field, &minus_two, &(const scalar){{2}});
    return scalar_pow(field, a, &minus_two);
}
