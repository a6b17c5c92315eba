// The gadgets over a container that keeps their rows.
#include "circuit/compiled.h"
#include "circuit/netlist/block.h"

typedef struct {
    builder work; // first, so that the gadgets' pointer leads to the rest
    flat_rows *rows;
    sha256_layout *layout; // or NULL
    size_t operations, traced_variables;
} recording;

static void record_row(builder *work, const lc_view sides[SIDES]) {
    flat_rows *rows = ((recording *)work)->rows;
    if (work->out.rows == 0 && !work->failed)
        flat_open(rows, work);
    flat_record(rows, work, sides);
    terms_enforce(work, sides);
}

// An operation starts at position 0. Its bit has added no variable, one, or for a majority two.
static void trace(recording *state, unsigned position, bool negated) {
    if (!state->layout)
        return;
    state->operations += position == 0;
    const size_t added = state->work.out.variables - state->traced_variables;
    CHECK(added <= 2 && state->operations <= SHA256_OPERATIONS);
    state->layout->kept[state->operations - 1] |= (((uint64_t)1 << added) - 1) << position;
    state->layout->negated[state->operations - 1] |= (uint64_t)negated << position;
    state->traced_variables += added;
}

#define LC_INLINE 0
#define LC_BY_VALUE 0
#define LC_POOLED 1
#define LC_ENFORCE record_row
#include "lc/sorted.tmpl.h"

#define LC_TRACED(work, position, bit)                                                             \
    ({                                                                                             \
        const boolean traced = bit;                                                                \
        trace((recording *)(work), position, traced.negated);                                      \
        traced;                                                                                    \
    })
#include "circuit/gadgets.tmpl.h"

// These outputs are thrown away, and large aligned blocks would leave malloc's heap in pieces.
static void begin(recording *state, const circuit *shape, const allocator *memory) {
    circuit_begin(&state->work, shape, LC_HINTED,
                  &(builder_options){.memory = memory, .small_pages = true, .growth = GROWTH_MIN});
}

status compiled_record(flat_rows *rows, synthesis_report *report, const circuit *shape,
                       const allocator *memory, reason *why) {
    recording state = {.rows = rows};
    begin(&state, shape, memory);
    build_circuit(&state.work, shape);
    return circuit_finish(&state.work, report, why);
}

static size_t own_bits_of(const gadget *applied, size_t own) {
    switch (applied->kind) {
    case GADGET_GIVEN_BITS:
    case GADGET_UNPACK:
    case GADGET_SPLIT:
    case GADGET_COMPRESS:
        return own;
    case GADGET_INSERT:
        return own - insertion_for(applied->operands)->count;
    default:
        return 0;
    }
}

bool block_record(net_block *made, const gadget *applied, const scalar_field *field,
                  const allocator *memory) {
    static const scalar zeros[RESULTS_MAX];
    made->first_own = 1 + (size_t)applied->operands;
    recording state = {.rows = &made->rows, .layout = &made->layout};
    builder *work = &state.work;
    begin(&state, &(circuit){CIRCUIT_NETLIST, field, .inputs = 1}, memory);
    net_wire operands[COMPRESS_OPERANDS] = {0};
    for (size_t i = 0; i < applied->operands; i++) {
        const operand_kind kind = made->operand_kinds[i];
        operands[i] = (net_wire){new_bit(work, false)};
        if (kind == OPERAND_FALSE || kind == OPERAND_TRUE)
            operands[i] = (net_wire){VARIABLE_ONE, kind == OPERAND_TRUE ? PLACE_TRUE : PLACE_FALSE};
    }
    if (!work->failed) {
        backend lists;
        backend_open(work, &lists);
        state.traced_variables = made->first_own;
        made->result_count = apply_gadget(work, made->results, applied, operands, zeros);
        backend_close(work);
        work->backend = NULL;
    }
    synthesis_report report;
    if (circuit_finish(work, &report, &(reason){""}) != STATUS_OK)
        return false;
    const size_t own = report.made.variables - made->first_own;
    made->own_bits = own_bits_of(applied, own);
    made->own_scalars = own - made->own_bits;
    made->row_count = report.made.rows;
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        made->density[side] = report.made.density[side];
        report.made.density[side] = NULL;
    }
    synthesis_free(&report.made, memory);
    return true;
}
