#include "ref/lc/random_script.h"

#include "base/check.h"

// A compact container has limits for small numbers and for powers of two, and these reach both
// sides of them, alone and in sums and products.
typedef enum { UNIT, SMALL, NEAR_POWER, LIMIT_POWER, ANY_POWER, EDGE, AMOUNT_KINDS } amount_kind;

// A fast path needs every term of a list to qualify, which independent draws would almost never
// give. So each script keeps to a few kinds of amount, and to rows of about one length.
typedef struct {
    const ref_field *field;
    rng *generator;
    uint32_t variables;
    amount_kind kinds[AMOUNT_KINDS];
    uint32_t kind_count;
    uint32_t row_odds; // against a step ending its list's row; 0 for never
} script_style;

static void draw_number(const script_style *style, mpz_ptr number, amount_kind kind) {
    static const long usual[] = {1, 1, 1, -1, -1, -1, 2, 0};
    enum { SMALL_MAX = 18, NEAR_BITS_MAX = 65 };
    rng *generator = style->generator;
    if (kind == SMALL) {
        mpz_set_si(number, (long)rng_below(generator, 2 * SMALL_MAX + 1) - SMALL_MAX);
    } else if (kind == NEAR_POWER) {
        mpz_setbit(number, 1 + rng_below(generator, NEAR_BITS_MAX));
        mpz_add_ui(number, number, rng_below(generator, 3));
        mpz_sub_ui(number, number, 1);
        mpz_mul_si(number, number, rng_below(generator, 2) ? 1 : -1);
    } else {
        mpz_set_si(number, usual[rng_below(generator, COUNT_OF(usual))]);
    }
}

static void draw_amount(const script_style *style, script_step *step) {
    static const uint16_t limits[] = {0, 1, 2, 31, 32, 127, 128, 129, 254, 255, 256};
    amount_kind kind = style->kinds[rng_below(style->generator, style->kind_count)];
    if (kind == EDGE) {
        ref_edge_limbs(style->field, step->value.limbs, style->generator);
        return;
    }
    if (kind == ANY_POWER)
        step->doublings = (uint16_t)rng_below(style->generator, 300);
    if (kind == LIMIT_POWER)
        step->doublings = limits[rng_below(style->generator, COUNT_OF(limits))];
    ref_element amount;
    ref_element_init(&amount);
    draw_number(style, amount.c[0], kind);
    ref_element_store(style->field, &step->value, &amount);
    ref_element_clear(&amount);
}

static script_step undoing(const ref_field *field, script_step step) {
    ref_element amount;
    ref_element_init(&amount);
    ref_element_load(field, &amount, &step.value);
    mpz_neg(amount.c[0], amount.c[0]);
    ref_element_store(field, &step.value, &amount);
    ref_element_clear(&amount);
    return step;
}

// Runs of neighbours exercise the memory of the last insertion.
static script_step draw_step(const script_style *style, const script_step *last) {
    rng *generator = style->generator;
    if (last->kind == STEP_ADD_TERM && rng_below(generator, 10) == 0)
        return undoing(style->field, *last);
    script_step step = {.kind = STEP_ADD_TERM, .target = last->target};
    if (rng_below(generator, 3) == 0) {
        step.kind = (uint8_t)rng_below(generator, STEP_KINDS);
        step.target = (uint8_t)rng_below(generator, SCRIPT_REGISTERS);
    }
    step.source = rng_below(generator, 2)
                      ? last->source + style->variables - 1 + rng_below(generator, 3)
                      : rng_below(generator, style->variables);
    CHECK(style->variables > 0);
    step.source %= style->variables;
    draw_amount(style, &step);
    return step;
}

static size_t draw_steps(const script_style *style, script_step *steps) {
    enum { ROW_STEPS = 2, SHORTER = 16 };
    enum { LONGEST = RANDOM_STEPS_MAX - SCRIPT_REGISTERS - ROW_STEPS };
    // Only a variable's first use marks its density, which a long script would hide.
    bool is_long = style->row_odds || rng_below(style->generator, 2);
    size_t least = 1 + rng_below(style->generator, is_long ? LONGEST : SHORTER), count = 0;
    for (script_step last = {0}; count < least;) {
        steps[count++] = last = draw_step(style, &last);
        if (style->row_odds && rng_below(style->generator, style->row_odds) == 0) {
            steps[count++] = (script_step){.kind = STEP_ENFORCE, .target = last.target};
            steps[count++] = (script_step){.kind = STEP_CLEAR, .target = last.target};
        }
    }
    for (int target = 0; target < SCRIPT_REGISTERS; target++)
        steps[count++] = (script_step){.kind = STEP_ENFORCE, .target = (uint8_t)target};
    return count;
}

static script_style draw_style(const ref_field *field, rng *generator) {
    script_style style = {field, generator};
    style.variables = 1 + rng_below(generator, rng_below(generator, 3) ? RANDOM_VARIABLES_MAX : 6);
    style.kind_count = 1 + rng_below(generator, rng_below(generator, 2) ? AMOUNT_KINDS : 1);
    for (size_t i = 0; i < style.kind_count; i++)
        style.kinds[i] = (amount_kind)rng_below(generator, AMOUNT_KINDS);
    style.row_odds = rng_below(generator, 2) ? 2U << rng_below(generator, 3) : 0;
    return style;
}

circuit ref_random_script(script_room *room, const ref_field *field, const scalar_field *arithmetic,
                          rng *generator) {
    static const uint32_t wide_in_four[] = {0, 0, 0, 1, 2, 4};
    script_style style = draw_style(field, generator);
    uint32_t wide = wide_in_four[rng_below(generator, COUNT_OF(wide_in_four))];
    for (uint32_t i = 0; i < style.variables; i++) {
        room->witness[i] = i == 0 || rng_below(generator, 2) ? arithmetic->one : (scalar){{0}};
        if (i > 0 && rng_below(generator, 4) < wide)
            ref_edge_limbs(field, room->witness[i].limbs, generator);
    }
    size_t count = draw_steps(&style, room->steps);
    size_t inputs = 1 + rng_below(generator, style.variables) / 2;
    size_t repeats = rng_below(generator, 8) ? 1 : 24;
    return (circuit){.kind = CIRCUIT_SCRIPT,
                     .field = arithmetic,
                     .witness = room->witness,
                     .variables = style.variables,
                     .inputs = inputs,
                     .script = {room->steps, count, 0, count / 4, repeats}};
}
