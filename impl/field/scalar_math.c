#include "field/scalar_math.h"

void scalar_mul(const scalar_field *field, scalar *out, const scalar *a, const scalar *b) {
    montgomery_mul(out->limbs, a->limbs, b->limbs, field->modulus.limbs, field->minus_inverse,
                   SCALAR_LIMBS, limbs_add_row);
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
