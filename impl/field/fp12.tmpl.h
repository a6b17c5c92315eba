// The field in which pairings land: polynomials in w over Fp2, with w^6 = xi. It is plain rather
// than fast, since a proof needs only one product of pairings. Define before including:
//   FIELD      the type's name, which prefixes every function
//   BASE       the Fp2 below it
//   PRIME      the Fp below that
//   CONSTANTS  the prefix of XI, and of FROBENIUS, which is xi^((q - 1) / 6)

#define FE(verb) JOIN(FIELD, verb)
#define PART(verb) JOIN(BASE, verb)

typedef struct {
    BASE of[6]; // w^i
} FIELD;

static const BASE FE(xi) = JOIN(CONSTANTS, XI);

static void FE(set_one)(FIELD *out) {
    *out = (FIELD){0};
    PART(set_one)(&out->of[0]);
}

// Cheaper where `b` is sparse.
static void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    BASE wide[12] = {0}, term;
    for (size_t j = 0; j < 6; j++) {
        for (size_t i = 0; i < 6 && !PART(is_zero)(&b->of[j]); i++) {
            // A square has each cross term twice.
            if (a == b && i > j)
                break;
            PART(mul)(&term, &a->of[i], &b->of[j]);
            if (a == b && i < j)
                PART(add)(&term, &term, &term);
            PART(add)(&wide[i + j], &wide[i + j], &term);
        }
    }
    for (size_t i = 0; i < 6; i++) {
        PART(mul)(&term, &wide[6 + i], &FE(xi));
        PART(add)(&out->of[i], &wide[i], &term);
    }
}

// The coefficient of w^power, after the whole is raised to q.
static void FE(frobenius_term)(BASE *term, size_t power) {
    static const BASE turn = JOIN(CONSTANTS, FROBENIUS);
    JOIN(PRIME, neg)(&term->c1, &term->c1);
    while (power-- > 0)
        PART(mul)(term, term, &turn);
}

// a^(q^times)
static FIELD FE(frobenius)(FIELD a, size_t times) {
    while (times-- > 0)
        for (size_t i = 0; i < 6; i++)
            FE(frobenius_term)(&a.of[i], i);
    return a;
}

// The product of a's other five conjugates, over its norm in Fp2.
static void FE(invert)(FIELD *out, const FIELD *a) {
    FIELD others, norm, conjugate = *a, factor = {0};
    FE(set_one)(&others);
    for (size_t i = 1; i < 6; i++) {
        conjugate = FE(frobenius)(conjugate, 2);
        FE(mul)(&others, &others, &conjugate);
    }
    FE(mul)(&norm, &others, a);
    PART(invert)(&factor.of[0], &norm.of[0]);
    FE(mul)(out, &others, &factor);
}

#undef PART
#undef FE
#undef CONSTANTS
#undef PRIME
#undef BASE
#undef FIELD
