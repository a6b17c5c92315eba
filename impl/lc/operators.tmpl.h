// The operators that gadgets use, over the container that was included before. With LC_BY_VALUE
// each takes and returns the struct by value, as Rust's `lc + x` does; whether the copies then
// survive is up to the compiler.

#if LC_BY_VALUE

static inline lc with_term(builder *work, lc sum, variable which, const coefficient *amount) {
    lc_add_term(work, &sum, which, amount);
    return sum;
}

static inline lc with_list(builder *work, lc sum, const lc *other, lc_sign sign) {
    lc_add(work, &sum, other, sign);
    return sum;
}

static inline lc with_scaled(builder *work, lc sum, const lc *other, const coefficient *factor) {
    lc_add_scaled(work, &sum, other, factor);
    return sum;
}

#define ADD_TERM(work, sum, ...) (*(sum) = with_term(work, *(sum), __VA_ARGS__))
#define ADD_LIST(work, sum, ...) (*(sum) = with_list(work, *(sum), __VA_ARGS__))
#define ADD_SCALED(work, sum, ...) (*(sum) = with_scaled(work, *(sum), __VA_ARGS__))

#else

#define ADD_TERM lc_add_term
#define ADD_LIST lc_add
#define ADD_SCALED lc_add_scaled

#endif

// sum += which, or sum -= which.
static ALWAYS_INLINE void add_variable(builder *work, lc *sum, variable which, lc_sign sign) {
    coefficient amount = coefficient_one(work);
    if (sign == MINUS)
        coefficient_negate(work, &amount);
    ADD_TERM(work, sum, which, &amount);
}

// A row under construction.
typedef struct {
    lc a, b, c;
} row;

static ALWAYS_INLINE void row_begin(builder *work, row *next) {
    lc_init(work, &next->a);
    lc_init(work, &next->b);
    lc_init(work, &next->c);
}

static ALWAYS_INLINE void row_end(builder *work, row *done) {
    enforce(work, &done->a, &done->b, &done->c);
    lc_drop(work, &done->c);
    lc_drop(work, &done->b);
    lc_drop(work, &done->a);
}
