#include "circuit/circuit.h"

void circuit_begin(builder *work, const circuit *wanted, bool hinted,
                   const builder_options *options) {
    builder_open(work, wanted->field, wanted->kind == CIRCUIT_SHA256 ? 1 : wanted->inputs, hinted,
                 options);
}

status circuit_finish(builder *work, synthesis_report *report, reason *why) {
    builder_close(work);
    size_t rows = work->out.rows;
    if (work->failed)
        synthesis_free(&work->out, work->memory);
    *report = (synthesis_report){work->out, work->allocations, work->allocated_bytes};
    return work->failed
               ? FAIL(why, STATUS_NO_MEMORY, "synthesis ran out of memory after %zu rows", rows)
               : STATUS_OK;
}
