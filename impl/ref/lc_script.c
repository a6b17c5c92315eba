#include "ref/lc_script.h"

#include <stdlib.h>
#include <string.h>

#include "base/check.h"

static status synthesize_with(const lc_table *table, synthesis_report *report,
                              const circuit *wanted, const circuit *shape, const allocator *memory,
                              reason *why) {
    void *plan = NULL;
    status outcome = table->compile ? table->compile(&plan, shape, memory, why) : STATUS_OK;
    if (outcome != STATUS_OK)
        return outcome;
    outcome = table->synthesize(plan, report, wanted, &(builder_options){.memory = memory}, why);
    if (table->compile)
        table->discard(plan, memory);
    return outcome;
}

status ref_lc_matches(const lc_table *table, const circuit *wanted, const circuit *shape,
                      const synthesis *expected, const allocator *memory, reason *why) {
    synthesis_report report;
    status outcome = synthesize_with(table, &report, wanted, shape, memory, why);
    if (outcome != STATUS_OK)
        return outcome;
    outcome = ref_synthesis_compare(&report.made, expected, why);
    synthesis_free(&report.made, memory);
    return outcome;
}

synthesis ref_lc_synthesize(const circuit *wanted) {
    synthesis_report report;
    reason why;
    CHECK(synthesize_with(&ref_lc_model, &report, wanted, wanted, &system_allocator, &why) ==
          STATUS_OK);
    return report.made;
}

status ref_lc_compare(const lc_table *table, const circuit *wanted, const circuit *shape,
                      reason *why) {
    synthesis expected = ref_lc_synthesize(wanted);
    status outcome = ref_lc_matches(table, wanted, shape, &expected, &system_allocator, why);
    synthesis_free(&expected, &system_allocator);
    return outcome;
}

static _Thread_local struct { size_t calls, failing_call, live; } meter;

static void *metered_realloc(void *block, size_t size) {
    if (meter.calls++ == meter.failing_call)
        return NULL;
    meter.live += !block;
    return realloc(block, size);
}

static void *metered_malloc(size_t size) {
    return metered_realloc(NULL, size);
}

static void *metered_calloc(size_t count, size_t size) {
    void *block = metered_malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

static void *metered_memalign(size_t alignment, size_t size) {
    if (meter.calls++ == meter.failing_call)
        return NULL;
    meter.live++;
    return aligned_alloc(alignment, size);
}

static void metered_free(void *block) {
    meter.live -= block != NULL;
    free(block);
}

status ref_lc_starve(const lc_table *table, const circuit *wanted, size_t first, size_t stride,
                     reason *why) {
    static const allocator metered = {metered_malloc, metered_free, metered_calloc, metered_realloc,
                                      metered_memalign};
    synthesis expected = ref_lc_synthesize(wanted);
    status outcome = STATUS_OK;
    for (size_t failing = first; outcome == STATUS_OK; failing += stride) {
        reason fault;
        meter.calls = meter.live = 0;
        meter.failing_call = failing;
        status starved = ref_lc_matches(table, wanted, wanted, &expected, &metered, &fault);
        if (starved != STATUS_OK && (starved != STATUS_NO_MEMORY || meter.calls <= failing))
            outcome =
                FAIL(why, STATUS_FAULT, "with allocation %zu failing: %s", failing, fault.text);
        else if (meter.live != 0)
            outcome = FAIL(why, STATUS_FAULT, "with allocation %zu failing: %zu blocks leaked",
                           failing, meter.live);
        if (meter.calls <= failing)
            break;
    }
    synthesis_free(&expected, &system_allocator);
    return outcome;
}

enum { STEPS_MAX = 160, VARIABLES_MAX = 96 };

// A compact container has limits for small numbers and for powers of two, and these reach both
// sides of them, alone and in sums and products.
static void draw_amount(const ref_field *field, script_step *step, rng *generator) {
    static const uint16_t doublings[] = {1, 31, 32, 127, 128, 129, 254, 255, 256};
    static const long usual[] = {1, 1, 1, -1, -1, -1, 2, 0};
    enum { SMALL_MAX = 17 };
    uint32_t kind = rng_below(generator, 10);
    if (kind == 0) {
        ref_edge_limbs(field, step->value.limbs, generator);
        return;
    }
    if (kind == 1)
        step->doublings = (uint16_t)rng_below(generator, 300);
    if (kind == 2 || (kind <= 5 && step->kind == STEP_ADD_SCALED))
        step->doublings = doublings[rng_below(generator, COUNT_OF(doublings))];
    ref_element small;
    ref_element_init(&small);
    mpz_set_si(small.c[0], kind == 9 ? (long)rng_below(generator, 2 * SMALL_MAX + 1) - SMALL_MAX
                                     : usual[rng_below(generator, COUNT_OF(usual))]);
    ref_element_store(field, &step->value, &small);
    ref_element_clear(&small);
}

static size_t draw_steps(const ref_field *field, script_step *steps, uint32_t variables,
                         rng *generator) {
    // Short lists have paths of their own, and only a variable's first use marks its density.
    size_t count =
        1 + rng_below(generator, rng_below(generator, 2) ? STEPS_MAX - SCRIPT_REGISTERS : 16);
    script_step last = {0};
    for (size_t i = 0; i < count; i++) {
        // Runs of neighbours exercise the memory of the last insertion.
        bool goes_on = rng_below(generator, 3) != 0;
        steps[i] = (script_step){
            .kind = goes_on ? STEP_ADD_TERM : (uint8_t)rng_below(generator, STEP_KINDS),
            .target = goes_on ? last.target : (uint8_t)rng_below(generator, SCRIPT_REGISTERS),
            .source =
                (rng_below(generator, 2) ? last.source + variables - 1 + rng_below(generator, 3)
                                         : rng_below(generator, variables)) %
                variables};
        draw_amount(field, &steps[i], generator);
        last = steps[i];
    }
    for (int target = 0; target < SCRIPT_REGISTERS; target++)
        steps[count++] = (script_step){.kind = STEP_ENFORCE, .target = (uint8_t)target};
    return count;
}

status ref_lc_check_scripts(const lc_table *table, const ref_field *field,
                            const scalar_field *scalars, uint64_t seed, size_t count, bool starve,
                            reason *why) {
    script_step steps[STEPS_MAX];
    scalar witness[VARIABLES_MAX] = {scalars->one}, zeros[VARIABLES_MAX] = {scalars->one};
    for (size_t number = 0; number < count; number++) {
        rng generator = rng_stream(seed, number);
        uint32_t variables =
            1 + rng_below(&generator, rng_below(&generator, 2) ? VARIABLES_MAX : 6);
        uint32_t wide_in_four = rng_below(&generator, 5);
        for (uint32_t i = 1; i < variables; i++) {
            witness[i] = rng_below(&generator, 2) ? scalars->one : (scalar){{0}};
            if (rng_below(&generator, 4) < wide_in_four)
                ref_edge_limbs(field, witness[i].limbs, &generator);
        }
        size_t length = draw_steps(field, steps, variables, &generator);
        circuit wanted = {
            .kind = CIRCUIT_SCRIPT,
            .field = scalars,
            .witness = witness,
            .variables = variables,
            .inputs = 1 + rng_below(&generator, variables) / 2,
            .script = {steps, length, 0, length / 4, rng_below(&generator, 8) ? 1 : 24}};
        circuit shape = wanted;
        shape.witness = zeros;
        reason fault;
        status outcome = starve ? ref_lc_starve(table, &wanted, 0, 1, &fault)
                                : ref_lc_compare(table, &wanted, &shape, &fault);
        if (outcome != STATUS_OK)
            return FAIL(why, outcome, "script %zu: %s", number, fault.text);
    }
    return STATUS_OK;
}
