#include "ref/lc/script.h"

#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "ref/lc/random_script.h"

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

status ref_lc_expect(synthesis *expected, const circuit *wanted, reason *why) {
    synthesis_report report;
    reason cause;
    status outcome = ref_lc_model.synthesize(
        NULL, &report, wanted, &(builder_options){.memory = &system_allocator}, &cause);
    *expected = report.made;
    return outcome == STATUS_OK ? outcome : FAIL(why, outcome, "the model's %s", cause.text);
}

synthesis ref_lc_synthesize(const circuit *wanted) {
    synthesis expected;
    CHECK(ref_lc_expect(&expected, wanted, &(reason){""}) == STATUS_OK);
    return expected;
}

status ref_lc_compare(const lc_table *table, const circuit *wanted, const circuit *shape,
                      reason *why) {
    synthesis expected;
    status outcome = ref_lc_expect(&expected, wanted, why);
    if (outcome == STATUS_OK)
        outcome = ref_lc_matches(table, wanted, shape, &expected, &system_allocator, why);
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
    synthesis expected;
    status outcome = ref_lc_expect(&expected, wanted, why);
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

status ref_lc_check_scripts(const lc_table *table, const ref_field *field,
                            const scalar_field *scalars, uint64_t seed, size_t count, bool starve,
                            reason *why) {
    const scalar zeros[RANDOM_VARIABLES_MAX] = {scalars->one};
    script_room room;
    for (size_t number = 0; number < count; number++) {
        rng generator = rng_stream(seed, number);
        circuit wanted = ref_random_script(&room, field, scalars, &generator);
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
