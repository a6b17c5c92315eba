// A prime field on the host. Define before including:
//   FIELD      the type's name, which prefixes every function
//   CONSTANTS  the prefix of its generated constants
// An element is always fully reduced and in Montgomery form: the value times R = 2^(64 limbs).
// Results may alias operands.

#include <string.h>

#include "base/isa.h"
#include "field/adx.h"
#include "field/inverse.h"

#define FE(verb) JOIN(FIELD, verb)
#define LIMBS JOIN(CONSTANTS, LIMBS)

typedef struct {
    uint64_t limbs[LIMBS];
} FIELD;

static const FIELD FE(modulus) = {JOIN(CONSTANTS, MODULUS)};
static const FIELD FE(one) = {JOIN(CONSTANTS, ONE)};
static const FIELD FE(r_squared) = {JOIN(CONSTANTS, R_SQUARED)};

static inline bool FE(equal)(const FIELD *a, const FIELD *b) {
    return limbs_equal(a->limbs, b->limbs, LIMBS);
}

static inline bool FE(is_zero)(const FIELD *a) {
    return FE(equal)(a, &(const FIELD){{0}});
}

static inline void FE(set_zero)(FIELD *out) {
    *out = (FIELD){{0}};
}

static inline void FE(set_one)(FIELD *out) {
    *out = FE(one);
}

static inline void FE(add)(FIELD *out, const FIELD *a, const FIELD *b) {
    modular_add(out->limbs, a->limbs, b->limbs, FE(modulus).limbs, LIMBS);
}

static inline void FE(sub)(FIELD *out, const FIELD *a, const FIELD *b) {
    modular_sub(out->limbs, a->limbs, b->limbs, FE(modulus).limbs, LIMBS);
}

static inline void FE(neg)(FIELD *out, const FIELD *a) {
    FE(sub)(out, &(const FIELD){{0}}, a);
}

static NOINLINE __attribute__((unused)) void FE(mul_portable)(FIELD *out, const FIELD *a,
                                                              const FIELD *b) {
    montgomery_mul(out->limbs, a->limbs, b->limbs, FE(modulus).limbs,
                   JOIN(CONSTANTS, MINUS_INVERSE), LIMBS, limbs_add_row);
}

static NOINLINE __attribute__((unused)) void FE(mul_adx)(FIELD *out, const FIELD *a,
                                                         const FIELD *b) {
    montgomery_mul(out->limbs, a->limbs, b->limbs, FE(modulus).limbs,
                   JOIN(CONSTANTS, MINUS_INVERSE), LIMBS, adx_add_row);
}

static inline void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    if (LIKELY(isa_in_use >= ISA_ADX))
        FE(mul_adx)(out, a, b);
    else
        FE(mul_portable)(out, a, b);
}

static inline void FE(sqr)(FIELD *out, const FIELD *a) {
    FE(mul)(out, a, a);
}

#include "field/mul_sub.tmpl.h"

// Zero gives zero.
static inline void FE(invert)(FIELD *out, const FIELD *a) {
    uint32_t quotient[2 * LIMBS], r_squared[2 * LIMBS], words[2 * LIMBS], modulus[2 * LIMBS];
    memcpy(r_squared, &FE(r_squared), sizeof *a);
    memcpy(words, a, sizeof *a);
    memcpy(modulus, &FE(modulus), sizeof *a);
    words_divide(quotient, r_squared, words, modulus, (uint32_t)JOIN(CONSTANTS, MINUS_INVERSE),
                 2 * LIMBS);
    memcpy(out, quotient, sizeof *out);
}

#undef LIMBS
#undef FE
#undef CONSTANTS
#undef FIELD
