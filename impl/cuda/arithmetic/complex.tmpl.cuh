// A product in Fp2 with its reductions put off: three whole products and two reductions, which is a
// sixth less than three Montgomery products. Part of group.tmpl.cuh, over the base field `part`.

constexpr int PART_WORDS = sizeof(part) / sizeof(uint32_t);
static_assert(part_has_two_spare_bits, "sums of two elements are multiplied as they are");

struct Unreduced {
    uint32_t words[2 * PART_WORDS];

    SHARED Unreduced(const part &a, const part &b) {
        Columns<PART_WORDS> total;
        UNROLLED
        for (int i = 0; i < PART_WORDS; i++)
            total.add_row(i, a.words, b.words[i]);
        total.whole(words);
    }

    // Returns all ones if that goes below zero, else zero.
    SHARED uint32_t subtract(const Unreduced &other) {
        Chain chain;
        UNROLLED
        for (int i = 0; i < 2 * PART_WORDS; i++)
            words[i] = chain.sub(words[i], other.words[i]);
        return chain.sub(0, 0);
    }

    // Adds the modulus times R, unless `mask` is zero.
    SHARED void lift_if(uint32_t mask) {
        part modulus = part_modulus();
        Chain chain;
        UNROLLED
        for (int i = 0; i < PART_WORDS; i++)
            words[PART_WORDS + i] = chain.add_if(mask, words[PART_WORDS + i], modulus.words[i]);
    }

    // It is below the modulus times R.
    SHARED part reduced() const {
        Columns<PART_WORDS> total(words);
        part out, modulus = part_modulus();
        UNROLLED
        for (int i = 0; i < PART_WORDS; i++)
            total.reduce(i, modulus.words,
                         static_cast<uint32_t>(JOIN(CURVE_CONSTANTS, FP_MINUS_INVERSE)));
        total.upper_half(out.words);
        Chain chain;
        UNROLLED
        for (int i = 0; i < PART_WORDS; i++)
            out.words[i] = chain.add(out.words[i], words[PART_WORDS + i]);
        return part_reduced(out);
    }
};

struct Complex {
    part real, imaginary;
};

CALLED Complex complex_product(Complex a, Complex b) {
    Unreduced real(a.real, b.real);
    part a_sum = part_add_words(a.real, a.imaginary), b_sum = part_add_words(b.real, b.imaginary);
    Unreduced minus_real(a.imaginary, b.imaginary), imaginary(a_sum, b_sum);
    imaginary.subtract(real);
    imaginary.subtract(minus_real);
    real.lift_if(real.subtract(minus_real));
    return {real.reduced(), imaginary.reduced()};
}

template <class Element>
SHARED void complex_mul(Element *out, const Element *a, const Element *b) {
    Complex product = complex_product({a->c0, a->c1}, {b->c0, b->c1});
    *out = {product.real, product.imaginary};
}
