// Products by a value that is known beforehand, by Shoup's method, which takes a sixth fewer
// multiplications than Montgomery's. Part of scalars.tmpl.cuh.

constexpr int FE_WORDS = sizeof(fe) / sizeof(uint32_t);

struct Factor {
    fe plain, ratio; // w, and w 2^256 / r rounded down
};

// w 2^256 = ratio r + montgomery, so the ratio is the multiple of r that reduces `montgomery`.
SHARED Factor factor_of(const fe &montgomery) {
    Factor factor;
    const fe one = {{1}}, modulus = fe_modulus();
    fe_mul(&factor.plain, &montgomery, &one);
    fe rest = montgomery;
    for (int i = 0; i < FE_WORDS; i++) {
        const uint32_t times = factor.ratio.words[i] =
            rest.words[i] * static_cast<uint32_t>(JOIN(CURVE_CONSTANTS, FR_MINUS_INVERSE));
        uint64_t carry = 0;
        for (int j = i; j < FE_WORDS; j++, carry >>= 32)
            rest.words[j] = static_cast<uint32_t>(carry += uint64_t{times} * modulus.words[j - i] +
                                                           rest.words[j]);
    }
    return factor;
}

// x w / r exceeds the quotient by less than x / 2^256 + 1, and by 2^-29 for the products that are
// left out. So x w - quotient r is below 1.5 r, and its low words are all of it.
SHARED void fe_mul(fe *out, const fe *x, const Factor *by) {
    Columns<FE_WORDS> high;
    UNROLLED
    for (int i = 0; i < FE_WORDS; i++)
        high.add_row(i, x->words, by->ratio.words[i], FE_WORDS - 2 - i);
    uint32_t product[2 * FE_WORDS];
    high.whole(product, FE_WORDS - 1);
    const uint32_t *quotient = product + FE_WORDS;

    // Where the complement is cheap, the low words of -r are 2^32 - 1 and 0.
    constexpr int FIRST = fe_has_cheap_complement ? 2 : 0;
    fe minus_modulus = fe_modulus(), rest;
    UNROLLED
    for (int i = 0; i < FE_WORDS; i++)
        minus_modulus.words[i] = ~minus_modulus.words[i] + (i == 0);
    LowColumns<FE_WORDS> low;
    UNROLLED
    for (int i = 0; i < FE_WORDS; i++) {
        low.add_row(i, x->words, by->plain.words[i]);
        low.add_row(i, minus_modulus.words, quotient[i], FIRST);
    }
    low.whole(rest.words);
    if (fe_has_cheap_complement) {
        Chain up, down;
        UNROLLED
        for (int i = 1; i < FE_WORDS; i++)
            rest.words[i] = up.add(rest.words[i], quotient[i - 1]);
        UNROLLED
        for (int i = 0; i < FE_WORDS; i++)
            rest.words[i] = down.sub(rest.words[i], quotient[i]);
    }
    *out = fe_reduced(rest);
}

struct MakeFactors {
    static constexpr int THREADS = 256, BLOCKS = 1;
    Factor *factors;
    const fe *values;

    SHARED void operator()(size_t i) const { factors[i] = factor_of(values[i]); }
};
