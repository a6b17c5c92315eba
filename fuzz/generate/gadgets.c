#include "generate/gadgets.h"

#include "base/numbers.h"
#include "ref/curve.h"
#include "ref/lc/lc.h"

#include "lc/arena.h"

#include "lc/operators.tmpl.h"

// A dishonest prover gives one variable the other bit, or a value that is no bit.
static struct {
    variable which; // VARIABLE_ONE for none
    bool flips;
    size_t rows_before;
} lie;

static variable claim_bit(builder *work, bool value) {
    if (work->out.variables != lie.which)
        return new_bit(work, value);
    scalar two;
    scalar_add(&work->field, &two, &work->field.one, &work->field.one);
    lie.rows_before = work->out.rows;
    return lie.flips ? new_bit(work, !value) : new_scalar(work, &two);
}
#define new_bit claim_bit

#include "circuit/boolean.tmpl.h"

#include "circuit/word.tmpl.h"

enum { REGISTERS = 4, OPERATIONS_MAX = 3, ADDENDS_MAX = 10, MORE_SUMS_MAX = 9 };
typedef enum { XOR, AND, CHOOSE, MAJORITY, MIX, SUM, OPERATIONS } operation;

typedef struct {
    builder work;
    backend lists;
    rng generator;
    equalities sums;
    word words[REGISTERS];
    uint32_t plain[REGISTERS];
} machine;

// None, all, or a random half.
static uint32_t draw_mask(rng *generator) {
    uint32_t kind = rng_below(generator, 4);
    return kind < 2 ? 0 - kind : (uint32_t)rng_next(generator);
}

static void fill_register(machine *state, size_t target, rng *generator) {
    uint32_t value = draw_mask(generator), constant = draw_mask(generator),
             negated = draw_mask(generator);
    state->plain[target] = value;
    for (unsigned i = 0; i < WORD_BITS; i++) {
        bool bit = value >> i & 1, flip = negated >> i & 1;
        state->words[target].bits[i] =
            constant >> i & 1 ? boolean_constant(bit)
                              : negated_if(boolean_allocate(&state->work, bit != flip), flip);
    }
}

static uint32_t apply_bitwise(machine *state, word *out, operation kind, const size_t *from) {
    builder *work = &state->work;
    for (unsigned i = 0; i < WORD_BITS; i++) {
        boolean a = state->words[from[0]].bits[i], b = state->words[from[1]].bits[i],
                c = state->words[from[2]].bits[i];
        out->bits[i] = kind == XOR      ? boolean_xor(work, a, b)
                       : kind == AND    ? boolean_and(work, a, b)
                       : kind == CHOOSE ? boolean_choose(work, a, b, c)
                                        : boolean_majority(work, a, b, c);
    }
    uint32_t a = state->plain[from[0]], b = state->plain[from[1]], c = state->plain[from[2]];
    const uint32_t results[] = {a ^ b, a & b, (a & b) | (~a & c), (a & b) | (a & c) | (b & c)};
    return results[kind];
}

static uint32_t apply_mix(machine *state, word *out, size_t from, rng *generator) {
    unsigned amounts[3];
    bool shifts = rng_below(generator, 2);
    uint32_t result = 0;
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        amounts[i] = rng_below(generator, WORD_BITS);
        uint64_t above = shifts && i == 2 ? 0 : state->plain[from];
        result ^= (uint32_t)((above << WORD_BITS | state->plain[from]) >> amounts[i]);
    }
    word_mix(&state->work, out, &state->words[from], amounts, shifts);
    return result;
}

static uint32_t apply_sum(machine *state, word *out, rng *generator) {
    const word *addends[ADDENDS_MAX];
    unsigned count = 2 + rng_below(generator, ADDENDS_MAX - 1);
    uint32_t result = 0;
    for (unsigned i = 0; i < count; i++) {
        size_t from = rng_below(generator, REGISTERS);
        addends[i] = &state->words[from];
        result += state->plain[from];
    }
    word_sum(&state->work, &state->sums, out, addends, count);
    return result;
}

static void take_step(machine *state, operation kind, uint64_t places) {
    static const char *const names[] = {"xor", "and", "choose", "majority", "mix", "sum"};
    rng *generator = &state->generator;
    size_t target = places % 4, from[] = {places >> 2 & 3, places >> 4 & 3, places >> 6};
    word out;
    uint32_t expected = kind == SUM   ? apply_sum(state, &out, generator)
                        : kind == MIX ? apply_mix(state, &out, from[0], generator)
                                      : apply_bitwise(state, &out, kind, from);
    reason why;
    CHECK(state->sums.bits_used < state->work.field.bits && "packed equalities may wrap round");
    // The witness must agree too, and not only the values that travel beside it.
    for (unsigned i = 0; i < WORD_BITS && !lie.which; i++) {
        bool assigned = !scalar_is_zero(&state->work.out.assignment[out.bits[i].which]);
        if (word_value(&out) != expected || (assigned != out.bits[i].negated) != out.bits[i].value)
            expect(FAIL(&why, STATUS_FAULT,
                        "the gadget %s gave %#x, where bit %u should be as in %#x", names[kind],
                        word_value(&out), i, expected),
                   &why);
    }
    state->words[target] = out;
    state->plain[target] = expected;
}

static void take_chosen_step(machine *state, choices *input) {
    operation kind = (operation)choose(input, OPERATIONS);
    take_step(state, kind, choose(input, 256));
}

static void machine_open(machine *state, choices *input, curve_id curve) {
    state->generator = rng_stream(choose(input, 1 << 16), 0);
    builder_open(&state->work, &cpu_curve_of(curve)->scalars, 1, LC_HINTED,
                 &(builder_options){.memory = &system_allocator});
    backend_open(&state->work, &state->lists);
    equalities_begin(&state->work, &state->sums);
    for (size_t i = 0; i < REGISTERS; i++)
        fill_register(state, i, &state->generator);
}

// Whether the rows hold, of the first `rows_max`.
static status machine_close(machine *state, curve_id curve, size_t rows_max, reason *why) {
    equalities_end(&state->work, &state->sums);
    backend_close(&state->work);
    synthesis_report report;
    expect(circuit_finish(&state->work, &report, why), why);
    report.made.rows = min_size(report.made.rows, rows_max);
    status outcome = ref_rows_hold(&ref_curve_of(curve)->scalars, &report.made, why);
    synthesis_free(&report.made, &system_allocator);
    return outcome;
}

// The lie is in the last step, since a later row might break merely for not having been told of it.
// A value that is no bit must break its own row, which comes first or second, for the same reason;
// the sums' equalities do not count, since two such values could make up for each other.
static void try_lying(choices input, curve_id curve, rng *generator) {
    machine state;
    reason why;
    machine_open(&state, &input, curve);
    for (uint32_t left = rng_below(generator, OPERATIONS_MAX); left > 0; left--)
        take_chosen_step(&state, &input);
    lie.which = (variable)state.work.out.variables + rng_below(generator, 2 * WORD_BITS);
    lie.flips = rng_below(generator, 2);
    take_chosen_step(&state, &input);
    variable which = lie.which;
    bool told = which < state.work.out.variables;
    lie.which = VARIABLE_ONE;
    size_t rows_max =
        lie.flips || !told ? SIZE_MAX : min_size(lie.rows_before + 2, state.work.out.rows);
    if (machine_close(&state, curve, rows_max, &why) == STATUS_OK && told)
        expect(FAIL(&why, STATUS_FAULT, "no row keeps variable %u from being %s", which,
                    lie.flips ? "the other bit" : "2"),
               &why);
}

void fuzz_gadgets(choices input, curve_id curve) {
    machine state;
    reason why;
    choices again = input;
    machine_open(&state, &input, curve);
    for (int i = 0; i < OPERATIONS_MAX; i++)
        take_chosen_step(&state, &input);
    // Enough to fill a row with their equalities.
    for (uint64_t left = choose(&input, MORE_SUMS_MAX + 1); left > 0; left--)
        take_step(&state, SUM, left);
    expect(machine_close(&state, curve, SIZE_MAX, &why), &why);
    try_lying(again, curve, &state.generator);
}
