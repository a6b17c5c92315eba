// Rows and densities depend on a circuit's shape alone, so they are built once. Each synthesis
// then computes the witness and evaluates them. A netlist is in that form already, and SHA-256 is
// made into one. Any other circuit comes with its witness, and its rows are kept as one flat list.
#include <string.h>

#include "base/numbers.h"
#include "circuit/compiled.h"
#include "circuit/netlist/hash_circuits.h"
#include "circuit/netlist/witness.h"
#include "lc/hinted.h"

typedef struct {
    netlist *sha256; // or NULL
    net_wire digest[COMPRESS_STATE_BITS];
    flat_rows rows;
    synthesis recorded; // only its sizes, densities and hash
} compiled_plan;

static void discard(void *opaque, const allocator *memory) {
    compiled_plan *plan = opaque;
    netlist_close(plan->sha256);
    flat_close(&plan->rows, memory);
    synthesis_free(&plan->recorded, memory);
    memory->free(plan);
}

static status record(compiled_plan *plan, const circuit *shape, const allocator *memory,
                     reason *why) {
    synthesis_report report;
    status outcome = compiled_record(&plan->rows, &report, shape, memory, why);
    plan->recorded = report.made;
    plan->recorded.assignment = NULL;
    memset(plan->recorded.sides, 0, sizeof plan->recorded.sides);
    memset(report.made.density, 0, sizeof report.made.density);
    synthesis_free(&report.made, memory);
    return outcome;
}

static status compile(void **opened, const circuit *shape, const allocator *memory, reason *why) {
    compiled_plan *plan = memory->calloc(1, sizeof *plan);
    if (!plan)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for a compiled circuit");
    status outcome = STATUS_OK;
    if (shape->kind == CIRCUIT_SHA256 && shape->message_bytes > 0)
        outcome = sha256_netlist(&plan->sha256, plan->digest, shape->field, shape->message_bytes,
                                 memory, why);
    else if (shape->kind != CIRCUIT_NETLIST)
        outcome = record(plan, shape, memory, why);
    if (outcome == STATUS_OK)
        *opened = plan;
    else
        discard(plan, memory);
    return outcome;
}

static void synthesize_sha256(builder *work, const compiled_plan *plan, const circuit *wanted,
                              size_t threads) {
    scalar *values = builder_allocate(work, plan->sha256->size.values * sizeof *values);
    if (!values)
        return;
    sha256_values(values, wanted->field, wanted->message, wanted->message_bytes);
    netlist_synthesize(work, plan->sha256, values, threads, plan->digest);
    work->memory->free(values);
}

static void synthesize_flat(builder *work, const compiled_plan *plan, const circuit *wanted) {
    const synthesis *recorded = &plan->recorded;
    for (size_t i = 1; i < wanted->variables; i++)
        new_scalar(work, &wanted->witness[i]);
    CHECK(work->out.variables == recorded->variables &&
          "the circuit is not the one that was compiled");
    flat_evaluate(&plan->rows, work);
    for (row_side side = SIDE_A; side < SIDE_C; side++)
        memcpy(work->out.density[side], recorded->density[side],
               divide_up(recorded->variables, 64) * sizeof(uint64_t));
    // The hash of an empty message is a constant.
    memcpy(work->out.hash, recorded->hash, sizeof recorded->hash);
}

static status synthesize(const void *opaque, synthesis_report *report, const circuit *wanted,
                         const builder_options *options, reason *why) {
    const compiled_plan *plan = opaque;
    const netlist *shape = wanted->kind == CIRCUIT_NETLIST ? wanted->net : plan->sha256;
    const size_t threads = max_size(options->threads, 1);
    builder_options sized = *options;
    sized.variables = shape ? shape->size.variables : plan->recorded.variables;
    sized.rows = shape ? shape->size.rows : plan->recorded.rows;
    builder work;
    circuit_begin(&work, wanted, !shape, &sized);
    if (work.failed)
        return circuit_finish(&work, report, why);
    if (plan->sha256)
        synthesize_sha256(&work, plan, wanted, threads);
    else if (shape)
        netlist_synthesize(&work, shape, wanted->witness, threads, NULL);
    else
        synthesize_flat(&work, plan, wanted);
    return circuit_finish(&work, report, why);
}

const lc_table compiled_table = {compile, discard, synthesize};
