// Booleans, with the rows that bellpepper gives them. Constants fold, and `not` is free.

// A variable or its negation. The constants are VARIABLE_ONE and its negation.
typedef struct {
    variable which;
    bool negated, value;
} boolean;

static inline boolean boolean_constant(bool value) {
    return (boolean){VARIABLE_ONE, !value, value};
}

static inline bool is_constant(boolean bit) {
    return bit.which == VARIABLE_ONE;
}

static inline bool is_false(boolean bit) {
    return is_constant(bit) && bit.negated;
}

static inline boolean negated_if(boolean bit, bool condition) {
    return (boolean){bit.which, bit.negated != condition, bit.value != condition};
}

static inline boolean boolean_not(boolean bit) {
    return negated_if(bit, true);
}

static ALWAYS_INLINE void add_boolean_terms(builder *work, lc *sum, boolean bit,
                                            coefficient amount) {
    if (is_false(bit))
        return;
    if (bit.negated) {
        ADD_TERM(work, sum, VARIABLE_ONE, &amount);
        coefficient_negate(work, &amount);
    }
    ADD_TERM(work, sum, bit.which, &amount);
}

// sum += amount * bit, or sum -= amount * bit.
static ALWAYS_INLINE void add_scaled_boolean(builder *work, lc *sum, boolean bit,
                                             coefficient amount, lc_sign sign) {
    if (!LC_TEMPORARIES) {
        if (sign == MINUS)
            coefficient_negate(work, &amount);
        add_boolean_terms(work, sum, bit, amount);
        return;
    }
    lc temporary;
    lc_init(work, &temporary);
    add_boolean_terms(work, &temporary, bit, amount);
    ADD_LIST(work, sum, &temporary, sign);
    lc_drop(work, &temporary);
}

static ALWAYS_INLINE void add_boolean(builder *work, lc *sum, boolean bit, lc_sign sign) {
    add_scaled_boolean(work, sum, bit, coefficient_one(work), sign);
}

// For an empty list, which stands in for the temporary.
static ALWAYS_INLINE void start_with(builder *work, lc *empty, boolean bit) {
    add_boolean_terms(work, empty, bit, coefficient_one(work));
}

// The caller's row makes it a bit.
static inline boolean new_result(builder *work, bool value) {
    return (boolean){new_bit(work, value), false, value};
}

// (1 - x) x = 0
static inline boolean boolean_allocate(builder *work, bool value) {
    boolean bit = new_result(work, value);
    row next;
    row_begin(work, &next);
    add_variable(work, &next.a, VARIABLE_ONE, PLUS);
    add_variable(work, &next.a, bit.which, MINUS);
    add_variable(work, &next.b, bit.which, PLUS);
    row_end(work, &next);
    return bit;
}

// Where just one operand is negated, the reference takes the other first.
static inline void put_plain_first(boolean *a, boolean *b) {
    if (a->negated && !b->negated) {
        boolean first = *b;
        *b = *a;
        *a = first;
    }
}

// 2 a b = a + b - r, over the variables themselves.
static inline boolean boolean_xor(builder *work, boolean a, boolean b) {
    if (is_constant(a))
        return negated_if(b, a.value);
    if (is_constant(b))
        return negated_if(a, b.value);
    put_plain_first(&a, &b);
    bool negated = a.negated != b.negated;
    boolean result = new_result(work, (a.value != b.value) != negated);
    row next;
    row_begin(work, &next);
    add_variable(work, &next.a, a.which, PLUS);
    add_variable(work, &next.a, a.which, PLUS);
    add_variable(work, &next.b, b.which, PLUS);
    add_variable(work, &next.c, a.which, PLUS);
    add_variable(work, &next.c, b.which, PLUS);
    add_variable(work, &next.c, result.which, MINUS);
    row_end(work, &next);
    return negated_if(result, negated);
}

// a b = r
static inline boolean boolean_and(builder *work, boolean a, boolean b) {
    if (is_constant(a))
        return a.value ? b : a;
    if (is_constant(b))
        return b.value ? a : b;
    put_plain_first(&a, &b);
    boolean result = new_result(work, a.value & b.value);
    row next;
    row_begin(work, &next);
    start_with(work, &next.a, a);
    start_with(work, &next.b, b);
    add_variable(work, &next.c, result.which, PLUS);
    row_end(work, &next);
    return result;
}

static boolean boolean_or(builder *work, boolean a, boolean b) {
    return boolean_not(boolean_and(work, boolean_not(a), boolean_not(b)));
}

// a ? b : c, as (b - c) a = r - c. As in the reference, a true `a` alone does not fold.
static inline boolean boolean_choose(builder *work, boolean a, boolean b, boolean c) {
    if (is_false(a))
        return c;
    if (is_false(b))
        return boolean_and(work, boolean_not(a), c);
    if (is_constant(c))
        return c.value ? boolean_or(work, boolean_not(a), b) : boolean_and(work, a, b);
    if (is_constant(b))
        return boolean_or(work, a, c);
    boolean result = new_result(work, (a.value & (b.value ^ c.value)) ^ c.value);
    row next;
    row_begin(work, &next);
    start_with(work, &next.a, b);
    add_boolean(work, &next.a, c, MINUS);
    start_with(work, &next.b, a);
    add_variable(work, &next.c, result.which, PLUS);
    add_boolean(work, &next.c, c, MINUS);
    row_end(work, &next);
    return result;
}

// With t = b c: (2 t - b - c) a = t - r.
static inline boolean boolean_majority(builder *work, boolean a, boolean b, boolean c) {
    if (is_false(a))
        return boolean_and(work, b, c);
    if (is_false(b))
        return boolean_and(work, a, c);
    if (is_constant(c))
        return c.value ? boolean_or(work, a, b) : boolean_and(work, a, b);
    if (is_constant(a) || is_constant(b))
        return boolean_or(work, is_constant(b) ? a : b, c);
    boolean result = new_result(work, a.value + b.value + c.value >= 2);
    boolean both = boolean_and(work, b, c);
    row next;
    row_begin(work, &next);
    start_with(work, &next.a, both);
    add_boolean(work, &next.a, both, PLUS);
    add_boolean(work, &next.a, b, MINUS);
    add_boolean(work, &next.a, c, MINUS);
    start_with(work, &next.b, a);
    start_with(work, &next.c, both);
    add_variable(work, &next.c, result.which, MINUS);
    row_end(work, &next);
    return result;
}
