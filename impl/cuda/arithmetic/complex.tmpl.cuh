// Products in Fp2, over the base field `part`. Part of group.tmpl.cuh. Three whole products and two
// reductions are a sixth less work than three Montgomery products.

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

    // It is below the modulus times R, so this is below twice the modulus.
    SHARED part loose() const {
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
        return out;
    }
};

struct Complex {
    part real, imaginary;
};

SHARED Complex complex_reduced(const Complex &a) {
    return {part_reduced(a.real), part_reduced(a.imaginary)};
}

// Two loose factors make an imaginary part of up to 8 p^2, which must be below p R.
constexpr bool COMPLEX_MAY_BE_LOOSE = JOIN(CURVE_CONSTANTS, FP_BITS) + 3 <= 32 * PART_WORDS;

CALLED Complex complex_product(Complex a, Complex b, bool loose) {
    Unreduced real(a.real, b.real);
    part a_sum = part_add_words(a.real, a.imaginary), b_sum = part_add_words(b.real, b.imaginary);
    Unreduced minus_real(a.imaginary, b.imaginary), imaginary(a_sum, b_sum);
    imaginary.subtract(real);
    imaginary.subtract(minus_real);
    real.lift_if(real.subtract(minus_real));
    Complex product = {real.loose(), imaginary.loose()};
    if (!loose || !COMPLEX_MAY_BE_LOOSE)
        product = complex_reduced(product);
    return product;
}

// One call, so that its two products overlap.
CALLED Complex complex_square(Complex a) {
    part sum = part_add_words(a.real, a.imaginary), twice = part_add_words(a.real, a.real), gap;
    part_sub(&gap, &a.real, &a.imaginary);
    Complex square;
    part_loose_mul(&square.real, &sum, &gap);
    part_loose_mul(&square.imaginary, &twice, &a.imaginary);
    return complex_reduced(square);
}

template <class Element>
SHARED void complex_mul(Element *out, const Element *a, const Element *b, bool loose = false) {
    Complex product = complex_product({a->c0, a->c1}, {b->c0, b->c1}, loose);
    *out = {product.real, product.imaginary};
}

template <class Element>
SHARED void complex_sqr(Element *out, const Element *a) {
    Complex square = complex_square({a->c0, a->c1});
    *out = {square.real, square.imaginary};
}
