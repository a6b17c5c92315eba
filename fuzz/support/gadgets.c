#include "support/gadgets.h"

#include "base/numbers.h"
#include "ref/curve.h"
#include "ref/lc.h"

#include "lc/arena.h"

#include "lc/operators.tmpl.h"

#include "circuit/boolean.tmpl.h"

#include "circuit/word.tmpl.h"

enum { REGISTERS = 4, OPERATIONS_MAX = 3, ADDENDS_MAX = 10 };
typedef enum { XOR, AND, CHOOSE, MAJORITY, MIX, SUM, OPERATIONS } operation;

typedef struct {
    builder work;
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

static void take_step(machine *state, choices *input, rng *generator) {
    static const char *const names[] = {"xor", "and", "choose", "majority", "mix", "sum"};
    operation kind = (operation)choose(input, OPERATIONS);
    uint64_t places = choose(input, 256);
    size_t target = places % 4, from[] = {places >> 2 & 3, places >> 4 & 3, places >> 6};
    word out;
    uint32_t expected = kind == SUM   ? apply_sum(state, &out, generator)
                        : kind == MIX ? apply_mix(state, &out, from[0], generator)
                                      : apply_bitwise(state, &out, kind, from);
    reason why;
    // The witness must agree too, and not only the values that travel beside it.
    for (unsigned i = 0; i < WORD_BITS; i++) {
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

void fuzz_gadgets(choices input, curve_id curve) {
    machine state;
    backend lists;
    rng generator = rng_stream(choose(&input, 1 << 16), 0);
    builder_open(&state.work, &cpu_curve_of(curve)->scalars, 1, LC_NOTED,
                 &(builder_options){.memory = &system_allocator});
    backend_open(&state.work, &lists);
    equalities_begin(&state.work, &state.sums);
    for (size_t i = 0; i < REGISTERS; i++)
        fill_register(&state, i, &generator);
    for (int i = 0; i < OPERATIONS_MAX; i++)
        take_step(&state, &input, &generator);
    equalities_end(&state.work, &state.sums);
    backend_close(&state.work);
    synthesis_report report;
    reason why;
    expect(circuit_finish(&state.work, &report, &why), &why);
    expect(ref_rows_hold(&ref_curve_of(curve)->scalars, &report.made, &why), &why);
    synthesis_free(&report.made, &system_allocator);
}
