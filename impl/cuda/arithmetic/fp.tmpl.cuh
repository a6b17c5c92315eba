// A prime field in 32-bit words, with the verbs, form and bytes of field/fp.tmpl.h. Define before
// including:
//   FIELD      the type's name, which prefixes every function
//   CONSTANTS  the prefix of its generated constants
//   PRODUCT    how products are compiled: SHARED, or CALLED to keep a kernel's code small
// The includer provides columns.cuh and field/inverse.h.

#define FE(verb) JOIN(FIELD, verb)
#define WORDS (2 * JOIN(CONSTANTS, LIMBS))
#define LOW_INVERSE static_cast<uint32_t>(JOIN(CONSTANTS, MINUS_INVERSE))

struct alignas(16) FIELD {
    uint32_t words[WORDS];
};

// Device code cannot index a constant at file scope, so constants are rebuilt, and fold away.
static SHARED FIELD FE(from_limbs)(const uint64_t (&limbs)[WORDS / 2]) {
    FIELD out;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        out.words[i] = static_cast<uint32_t>(limbs[i / 2] >> i % 2 * 32);
    return out;
}

static SHARED FIELD FE(modulus)() {
    return FE(from_limbs)(JOIN(CONSTANTS, MODULUS));
}

static SHARED void FE(set_one)(FIELD *out) {
    *out = FE(from_limbs)(JOIN(CONSTANTS, ONE));
}

static SHARED void FE(set_zero)(FIELD *out) {
    *out = {};
}

static SHARED bool FE(equal)(const FIELD *a, const FIELD *b) {
    uint32_t difference = 0;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        difference |= a->words[i] ^ b->words[i];
    return difference == 0;
}

static SHARED bool FE(is_zero)(const FIELD *a) {
    FIELD zero = {};
    return FE(equal)(a, &zero);
}

// Returns all ones if a < b, else zero.
static SHARED uint32_t FE(sub_words)(FIELD *out, const FIELD &a, const FIELD &b) {
    Chain chain;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        out->words[i] = chain.sub(a.words[i], b.words[i]);
    return chain.sub(0, 0);
}

// Takes a value below twice the modulus.
static SHARED FIELD FE(reduced)(const FIELD &value) {
    FIELD rest;
    bool negative = FE(sub_words)(&rest, value, FE(modulus)()) != 0;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        rest.words[i] = negative ? value.words[i] : rest.words[i];
    return rest;
}

static SHARED FIELD FE(add_words)(const FIELD &a, const FIELD &b) {
    FIELD sum;
    Chain chain;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        sum.words[i] = chain.add(a.words[i], b.words[i]);
    return sum;
}

static SHARED void FE(add)(FIELD *out, const FIELD *a, const FIELD *b) {
    *out = FE(reduced)(FE(add_words)(*a, *b));
}

static SHARED void FE(sub)(FIELD *out, const FIELD *a, const FIELD *b) {
    FIELD rest, modulus = FE(modulus)();
    uint32_t negative = FE(sub_words)(&rest, *a, *b);
    Chain chain;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        rest.words[i] = chain.add_if(negative, rest.words[i], modulus.words[i]);
    *out = rest;
}

static SHARED void FE(neg)(FIELD *out, const FIELD *a) {
    FIELD zero = {};
    FE(sub)(out, &zero, a);
}

// Unless `mask` is zero. `a` is not zero.
static SHARED void FE(negate_if)(FIELD *a, uint32_t mask) {
    FIELD modulus = FE(modulus)();
    Chain chain;
    UNROLLED
    for (int i = 0; i < WORDS; i++)
        a->words[i] = chain.take_from_if(mask, a->words[i], modulus.words[i]);
}

// Whether the modulus is 1 - 2^32 mod 2^64, which this inverse implies.
constexpr bool FE(has_cheap_complement) = JOIN(CONSTANTS, MINUS_INVERSE) == 0xfffffffeffffffff;

// Montgomery's reduction of the rows that `add_rows(total, i)` brings for each i.
template <bool LOOSE = false, class Rows>
static SHARED FIELD FE(montgomery)(const Rows &add_rows) {
    Columns<WORDS> total;
    FIELD out, excess = {}, modulus = FE(modulus)();
    UNROLLED
    for (int i = 0; i < WORDS; i++) {
        add_rows(total, i);
        if (FE(has_cheap_complement))
            excess.words[i] = total.reduce_by_complement(i, modulus.words);
        else
            total.reduce(i, modulus.words, LOW_INVERSE);
    }
    total.upper_half(out.words);
    if (!FE(has_cheap_complement))
        return LOOSE ? out : FE(reduced)(out);
    FE(sub)(&out, &out, &excess);
    return out;
}

// Squares and sums of two products put three times the modulus in a row.
constexpr bool FE(has_two_spare_bits) = JOIN(CONSTANTS, BITS) + 2 <= 32 * WORDS;
static_assert(!FE(has_two_spare_bits) || !FE(has_cheap_complement), "the complement fills a row");

static PRODUCT FIELD FE(product)(FIELD a, FIELD b) {
    return FE(montgomery)(
        [&](Columns<WORDS> &total, int i) { total.add_row(i, a.words, b.words[i]); });
}

// Row i is a[i] times: itself, and twice the words above it.
static PRODUCT FIELD FE(square)(FIELD a) {
    if (!FE(has_two_spare_bits))
        return FE(product)(a, a);
    return FE(montgomery)([&](Columns<WORDS> &total, int i) {
        uint32_t row[WORDS] = {};
        UNROLLED
        for (int j = 0; j < WORDS; j++)
            if (j >= i)
                row[j] =
                    j == i ? a.words[j] : a.words[j] << 1 | (j > i + 1 ? a.words[j - 1] >> 31 : 0);
        total.add_row(i, row, a.words[i], i);
    });
}

static SHARED void FE(mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    *out = FE(product)(*a, *b);
}

// With two spare bits, this and `mul` take values below twice the modulus, and this gives one.
static SHARED void FE(loose_mul)(FIELD *out, const FIELD *a, const FIELD *b) {
    *out = FE(montgomery)<FE(has_two_spare_bits)>(
        [&](Columns<WORDS> &total, int i) { total.add_row(i, a->words, b->words[i]); });
}

static SHARED void FE(sqr)(FIELD *out, const FIELD *a) {
    *out = FE(square)(*a);
}

// out = a b - c d, with one reduction.
static SHARED void FE(mul_sub)(FIELD *out, const FIELD *a, const FIELD *b, const FIELD *c,
                               const FIELD *d) {
    if (!FE(has_two_spare_bits)) {
        FIELD ab = FE(product)(*a, *b), cd = FE(product)(*c, *d);
        FE(sub)(out, &ab, &cd);
        return;
    }
    FIELD minus_c;
    FE(sub_words)(&minus_c, FE(modulus)(), *c);
    *out = FE(montgomery)([&](Columns<WORDS> &total, int i) {
        total.add_row(i, a->words, b->words[i]);
        total.add_row(i, minus_c.words, d->words[i]);
    });
}

static SHARED void FE(invert)(FIELD *out, const FIELD *a) {
    FIELD r_squared = FE(from_limbs)(JOIN(CONSTANTS, R_SQUARED)), modulus = FE(modulus)();
    words_divide(out->words, r_squared.words, a->words, modulus.words, LOW_INVERSE, WORDS);
}

#undef LOW_INVERSE
#undef WORDS
#undef FE
#undef PRODUCT
#undef CONSTANTS
#undef FIELD
