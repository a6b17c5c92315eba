// out = a b - c d, for a FIELD that has no fused form of it. Include it after the field's `mul`.

static SHARED void FE(mul_sub)(FIELD *out, const FIELD *a, const FIELD *b, const FIELD *c,
                               const FIELD *d) {
    FIELD ab, cd;
    FE(mul)(&ab, a, b);
    FE(mul)(&cd, c, d);
    FE(sub)(out, &ab, &cd);
}
