// The circuits that can be synthesised, and the table that each container fills.
#pragma once

#include "circuit/netlist/steps.h"
#include "circuit/rows.h"

enum { SCRIPT_REGISTERS = 4 };

typedef enum {
    STEP_ADD_TERM, // target += amount * variable `source`
    STEP_ADD,      // target += register `source`, which may be the target
    STEP_SUBTRACT,
    STEP_ADD_SCALED, // target += amount * register `source`
    STEP_COPY,       // target = register `source`
    STEP_CLEAR,
    STEP_ENFORCE, // a row from the target and the two registers after it, round the ring
    STEP_KINDS,
} step_kind;

// The amount is `value` doubled `doublings` times.
typedef struct {
    uint8_t kind, target;
    uint16_t doublings;
    uint32_t source;
    scalar value;
} script_step;

// Operations on a few lists. Rows need not hold. Steps [loop_start, loop_end) run `repeats` times.
typedef struct {
    const script_step *steps;
    size_t count, loop_start, loop_end, repeats;
} step_script;

typedef enum { CIRCUIT_SHA256, CIRCUIT_ROWS, CIRCUIT_SCRIPT, CIRCUIT_NETLIST } circuit_kind;

typedef struct netlist netlist;

// Scalars are in Montgomery form.
typedef struct {
    circuit_kind kind;
    const scalar_field *field;
    // SHA-256: every bit of the message is a variable, and there are no inputs but the constant.
    const uint8_t *message;
    size_t message_bytes;
    // The others: the witness starts with the constant 1, which counts among the inputs.
    const scalar *witness;
    size_t variables, inputs;
    given_rows rows;
    step_script script;
    // A netlist computes its variables, and its `witness` is only its values.
    const netlist *net;
    step_list steps;
} circuit;

typedef struct {
    synthesis made; // free it with synthesis_free
    size_t allocations, allocated_bytes;
} synthesis_report;

typedef struct {
    // Optional: one-off work for all circuits of this shape. Its message or witness is not kept.
    status (*compile)(void **plan, const circuit *shape, const allocator *memory, reason *why);
    void (*discard)(void *plan, const allocator *memory);
    // Threads may share a plan. On failure nothing is left to free.
    status (*synthesize)(const void *plan, synthesis_report *report, const circuit *wanted,
                         const builder_options *options, reason *why);
} lc_table;

// Writes any circuit as one of kind CIRCUIT_ROWS, without a witness. Free its rows.
status rows_of_circuit(circuit *written, const circuit *shape, reason *why);

// Opens a builder for the circuit.
void circuit_begin(builder *work, const circuit *wanted, bool hinted,
                   const builder_options *options);
// Closes it, and hands over what it made.
status circuit_finish(builder *work, synthesis_report *report, reason *why);
