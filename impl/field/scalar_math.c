#include "field/scalar_math.h"

void scalar_mul(const scalar_field *field, scalar *out, const scalar *a, const scalar *b) {
    montgomery_mul(out->limbs, a->limbs, b->limbs, field->modulus.limbs, field->minus_inverse,
                   SCALAR_LIMBS);
}
