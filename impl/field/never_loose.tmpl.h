// The loose verbs of lanes.h, for a FIELD whose elements are always reduced. Include it after the
// other verbs.

static inline lane_mask FE(matches)(const FIELD *a, const FIELD *b) {
    FIELD difference;
    FE(sub)(&difference, a, b);
    return FE(zeros)(&difference);
}

static inline void FE(loose_mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    FE(mul)(out, a, b);
}

static ALWAYS_INLINE void FE(loose_sub)(FIELD *out, const FIELD *a, lane_mask negated,
                                        const FIELD *b) {
    FIELD chosen = *a, opposite;
    if (!__builtin_constant_p(negated) || negated) {
        FE(neg)(&opposite, a);
        FE(take)(&chosen, negated, &opposite);
    }
    FE(sub)(out, &chosen, b);
}

static inline void FE(mul_less)(FIELD *out, const FIELD *a, const FIELD *b, const FIELD *c) {
    FIELD product;
    FE(mul)(&product, a, b);
    FE(sub)(out, &product, c);
}

static inline void FE(sqr_less)(FIELD *out, const FIELD *a, const FIELD *b, const FIELD *c) {
    FIELD square, sum;
    FE(add)(&sum, b, c);
    FE(sqr)(&square, a);
    FE(sub)(out, &square, &sum);
}
