// Rows and densities depend on a circuit's shape alone, so they are built once. Each synthesis
// then computes the witness and evaluates the flat rows.
#include <string.h>

#include "circuit/compiled.h"
#include "lc/witness_only.h"

#include "circuit/gadgets.tmpl.h"

typedef struct {
    flat_rows rows;
    size_t variables, row_count;
    uint64_t *density[SIDE_C];
} compiled_plan;

static void discard(void *opaque, const allocator *memory) {
    compiled_plan *plan = opaque;
    flat_close(&plan->rows, memory);
    memory->free(plan->density[SIDE_A]);
    memory->free(plan->density[SIDE_B]);
    memory->free(plan);
}

static status compile(void **opened, const circuit *shape, const allocator *memory, reason *why) {
    compiled_plan *plan = memory->calloc(1, sizeof *plan);
    if (!plan)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for a compiled circuit");
    synthesis_report report;
    status outcome = compiled_record(&plan->rows, &report, shape, memory, why);
    if (outcome != STATUS_OK) {
        discard(plan, memory);
        return outcome;
    }
    plan->variables = report.made.variables;
    plan->row_count = report.made.rows;
    memcpy(plan->density, report.made.density, sizeof plan->density);
    memset(report.made.density, 0, sizeof plan->density);
    synthesis_free(&report.made, memory);
    *opened = plan;
    return STATUS_OK;
}

static status synthesize(const void *opaque, synthesis_report *report, const circuit *wanted,
                         const builder_options *options, reason *why) {
    const compiled_plan *plan = opaque;
    builder_options sized = *options;
    sized.variables = plan->variables;
    sized.rows = plan->row_count;
    builder work;
    circuit_begin(&work, wanted, LC_HINTED, &sized);
    build_circuit(&work, wanted);
    if (!work.failed) {
        CHECK(work.out.variables == plan->variables &&
              "the circuit is not the one that was compiled");
        flat_evaluate(&plan->rows, &work);
        for (row_side side = SIDE_A; side < SIDE_C; side++)
            memcpy(work.out.density[side], plan->density[side],
                   divide_up(plan->variables, 64) * sizeof(uint64_t));
    }
    return circuit_finish(&work, report, why);
}

const lc_table compiled_table = {compile, discard, synthesize};
