#include "generate/elements.h"

#include "engine/target.h"

typedef enum { FROM_ZERO, FROM_R, FROM_POWER, FROM_HALF, FROM_SEED, FROM_BYTES, ORIGINS } origin;

void choose_limbs(choices *input, const ref_field *field, uint64_t *limbs) {
    enum { NUDGES = 4 };
    uint64_t form = choose(input, ORIGINS * NUDGES * 2);
    origin from = (origin)(form % ORIGINS);
    mpz_t value;
    mpz_init(value);
    if (from == FROM_R) {
        mpz_set(value, field->r);
    } else if (from == FROM_POWER) {
        mpz_setbit(value, choose(input, mpz_sizeinbase(field->modulus, 2)));
    } else if (from == FROM_HALF) {
        mpz_fdiv_q_2exp(value, field->modulus, 1);
    } else if (from != FROM_ZERO) {
        rng generator = rng_stream(from == FROM_SEED ? choose(input, 256) : 0, 0);
        for (size_t i = 0; i < field->limbs; i++)
            limbs[i] = from == FROM_SEED ? rng_next(&generator) : choose(input, UINT64_MAX);
        mpz_import(value, field->limbs, -1, sizeof *limbs, 0, 0, limbs);
    }
    uint64_t nudge = form / ORIGINS % NUDGES;
    if (nudge + 1 < NUDGES)
        mpz_add_ui(value, value, nudge);
    else
        mpz_sub_ui(value, value, 1);
    if (form / ORIGINS / NUDGES)
        mpz_neg(value, value);
    mpz_mod(value, value, field->modulus);
    ref_integer_store(limbs, field->limbs, value);
    mpz_clear(value);
}

const char *limbs_text(const uint64_t *limbs, size_t count) {
    static char text[128];
    mpz_t view;
    if (tracing())
        gmp_snprintf(text, sizeof text, "%#Zx", mpz_roinit_n(view, limbs, (mp_size_t)count));
    return text;
}
