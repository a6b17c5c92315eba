#include "circuit/rows.h"

#include <stdlib.h>

#include "base/memory.h"
#include "circuit/compiled.h"

size_t rows_bytes(size_t rows, size_t terms) {
    return (SIDES * rows + 1) * sizeof(uint64_t) + terms * (sizeof(scalar) + sizeof(variable));
}

status rows_open(given_rows *opened, rows_draft *draft, size_t rows, size_t terms, reason *why) {
    if (memory_allocate((void **)&draft->starts, rows_bytes(rows, terms), "the constraint system",
                        why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    draft->coefficients = (scalar *)(draft->starts + SIDES * rows + 1);
    draft->variables = (variable *)(draft->coefficients + terms);
    *opened = (given_rows){rows, draft->starts, draft->variables, draft->coefficients};
    return STATUS_OK;
}

void rows_free(given_rows *rows) {
    free((void *)rows->starts);
    *rows = (given_rows){0};
}

static void expand(const rows_draft *draft, const flat_rows *flat, const scalar_field *field) {
    for (size_t list = 0; list < flat->length_count; list++)
        draft->starts[list + 1] = draft->starts[list] + flat->lengths[list];
    for (size_t i = 0; i < flat->cell_count; i++) {
        draft->variables[i] = flat->cells[i].which;
        draft->coefficients[i] = flat_coefficient(flat, field, flat->cells[i].code);
    }
}

status rows_of_circuit(circuit *written, const circuit *shape, reason *why) {
    flat_rows flat = {0};
    synthesis_report report;
    rows_draft draft;
    status outcome = compiled_record(&flat, &report, shape, &system_allocator, why);
    *written = (circuit){.kind = CIRCUIT_ROWS,
                         .field = shape->field,
                         .variables = report.made.variables,
                         .inputs = report.made.inputs};
    synthesis_free(&report.made, &system_allocator);
    if (outcome == STATUS_OK)
        outcome =
            rows_open(&written->rows, &draft, flat.length_count / SIDES, flat.cell_count, why);
    if (outcome == STATUS_OK)
        expand(&draft, &flat, shape->field);
    flat_close(&flat, &system_allocator);
    return outcome;
}
