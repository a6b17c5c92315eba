// Gadgets over variables that hold any element of the field.

#include "circuit/netlist/insertion.h"
#include "field/scalar_math.h"

static const variable NO_VARIABLE = UINT32_MAX;

// plus - minus + constant, of which the last two may be missing.
typedef struct {
    variable plus, minus;
    const scalar *constant;
} short_sum;

static inline short_sum just(variable which) {
    return (short_sum){which, NO_VARIABLE, NULL};
}

static inline short_sum difference(variable plus, variable minus) {
    return (short_sum){plus, minus, NULL};
}

static inline short_sum shifted(variable which, const scalar *constant) {
    return (short_sum){which, NO_VARIABLE, constant};
}

static inline scalar value_of(const builder *work, variable which) {
    return work->out.assignment[which];
}

static NOINLINE void add_multiple(builder *work, lc *sum, variable which, const scalar *factor) {
    coefficient amount = coefficient_of(work, factor);
    ADD_TERM(work, sum, which, &amount);
}

static NOINLINE void start_short(builder *work, lc *sum, short_sum terms) {
    lc_init(work, sum);
    add_variable(work, sum, terms.plus, PLUS);
    if (terms.minus != NO_VARIABLE)
        add_variable(work, sum, terms.minus, MINUS);
    if (terms.constant)
        add_multiple(work, sum, VARIABLE_ONE, terms.constant);
}

// Ends a row whose A is built already.
static NOINLINE void enforce_and_drop(builder *work, lc *a, short_sum b, short_sum c) {
    lc second, third;
    start_short(work, &second, b);
    start_short(work, &third, c);
    enforce(work, a, &second, &third);
    lc_drop(work, &third);
    lc_drop(work, &second);
    lc_drop(work, a);
}

static void enforce_short(builder *work, short_sum a, short_sum b, short_sum c) {
    lc first;
    start_short(work, &first, a);
    enforce_and_drop(work, &first, b, c);
}

// A new variable under the row sum * 1 = variable. It drops `sum`.
static variable name_sum(builder *work, lc *sum, const scalar *value) {
    variable named = new_scalar(work, value);
    enforce_and_drop(work, sum, just(VARIABLE_ONE), just(named));
    return named;
}

// Starts a list with the number that the bits make, and gives its plain value.
static NOINLINE scalar start_with_bits(builder *work, lc *sum, const boolean *bits, size_t count) {
    scalar plain = {{0}};
    coefficient weight = coefficient_one(work);
    lc_init(work, sum);
    for (size_t i = 0; i < count; i++) {
        add_boolean_terms(work, sum, bits[i], weight);
        coefficient_double(work, &weight);
        plain.limbs[i / 64] |= (uint64_t)bits[i].value << i % 64;
    }
    return plain;
}

static NOINLINE void allocate_bits(builder *work, boolean *bits, scalar value, size_t first,
                                   size_t count) {
    scalar_to_plain(&work->field, &value, &value);
    for (size_t i = 0; i < count; i++)
        bits[i] = boolean_allocate(work, scalar_bit(&value, first + i));
}

static void enforce_bits_equal(builder *work, const boolean *bits, size_t count, variable number) {
    lc sum;
    start_with_bits(work, &sum, bits, count);
    enforce_and_drop(work, &sum, just(VARIABLE_ONE), just(number));
}

// The same, with the whole equality in C.
static void enforce_unpacked(builder *work, const boolean *bits, size_t count, variable number) {
    row next;
    lc_init(work, &next.a);
    lc_init(work, &next.b);
    start_with_bits(work, &next.c, bits, count);
    add_variable(work, &next.c, number, MINUS);
    row_end(work, &next);
}

// Of fewer bits than the modulus has.
static variable number_pack(builder *work, const boolean *bits, size_t count) {
    lc sum;
    scalar value = start_with_bits(work, &sum, bits, count);
    scalar_from_plain(&work->field, &value, &value);
    return name_sum(work, &sum, &value);
}

static variable number_sum(builder *work, const net_wire *addends, size_t count, uint32_t factor,
                           uint32_t offset) {
    const scalar_field *field = &work->field;
    const scalar multiplier = scalar_of(field, factor), constant = scalar_of(field, offset);
    scalar total = {{0}};
    lc sum;
    lc_init(work, &sum);
    for (size_t i = 0; i < count; i++) {
        add_multiple(work, &sum, addends[i].which, &multiplier);
        scalar_add(field, &total, &total, &work->out.assignment[addends[i].which]);
    }
    if (offset > 0)
        add_multiple(work, &sum, VARIABLE_ONE, &constant);
    scalar_mul(field, &total, &total, &multiplier);
    scalar_add(field, &total, &total, &constant);
    return name_sum(work, &sum, &total);
}

static variable number_product(builder *work, variable x, variable y) {
    scalar value = value_of(work, x);
    scalar_mul(&work->field, &value, &value, &work->out.assignment[y]);
    variable product = new_scalar(work, &value);
    enforce_short(work, just(x), just(y), just(product));
    return product;
}

// (y - x) bit = y - result. The bit is a variable, and not negated.
static variable number_pick(builder *work, boolean bit, variable x, variable y) {
    const scalar value = value_of(work, bit.value ? x : y);
    variable picked = new_scalar(work, &value);
    enforce_short(work, difference(y, x), just(bit.which), difference(y, picked));
    return picked;
}

static void number_insert(builder *work, variable *results, const insertion *plan,
                          const net_wire *nodes, const boolean *place) {
    boolean conditions[PICK_CONDITIONS];
    variable choices[PICK_CHOICES];
    for (unsigned i = 0; i < plan->bits; i++)
        conditions[i] = place[i];
    for (unsigned i = 0; i < plan->arity; i++)
        choices[i] = nodes[i].which;
    if (plan->bits > 1) {
        conditions[IF_NEITHER_LOW] =
            boolean_and(work, boolean_not(place[0]), boolean_not(place[1]));
        conditions[IF_BOTH_LOW] = boolean_and(work, place[0], place[1]);
    }
    for (const insertion_pick *pick = plan->picks; pick < plan->picks + plan->count; pick++) {
        choices[PICKED] = number_pick(work, conditions[pick->condition], choices[pick->if_set],
                                      choices[pick->if_clear]);
        if (pick->condition == plan->bits - 1)
            *results++ = choices[PICKED];
    }
}
