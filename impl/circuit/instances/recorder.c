#include "circuit/compiled.h"

typedef struct {
    builder work; // first, so that the gadgets' pointer leads to the rows
    flat_rows *rows;
} recording;

static void record_row(builder *work, const lc_view sides[SIDES]) {
    flat_rows *rows = ((recording *)work)->rows;
    if (work->out.rows == 0 && !work->failed)
        flat_open(rows, work);
    flat_record(rows, work, sides);
    terms_enforce(work, sides);
}

#define LC_INLINE 0
#define LC_BY_VALUE 0
#define LC_POOLED 1
#define LC_ENFORCE record_row
#include "lc/sorted.tmpl.h"

#include "circuit/gadgets.tmpl.h"

status compiled_record(flat_rows *rows, synthesis_report *report, const circuit *shape,
                       const allocator *memory, reason *why) {
    recording state = {.rows = rows};
    // These outputs are thrown away, and large aligned blocks would leave malloc's heap in pieces.
    circuit_begin(&state.work, shape, LC_HINTED,
                  &(builder_options){.memory = memory, .small_pages = true, .growth = GROWTH_MIN});
    build_circuit(&state.work, shape);
    return circuit_finish(&state.work, report, why);
}
