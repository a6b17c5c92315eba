#include "groth16/circom/circom.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "field/scalar_math.h"

enum { HEADER = 1, BODY = 2, CUSTOM_GATE_USES = 5, TERM_BYTES = 4 + sizeof(scalar) };

static const file_format r1cs_format = {
    "r1cs", 1, {[HEADER] = "the header", [BODY] = "the constraints", [3] = "the labels"}};
static const file_format wtns_format = {
    "wtns", 2, {[HEADER] = "the header", [BODY] = "the values"}};

static status open_header(section_index *index, cursor *header, size_t *field, const char *name,
                          cursor file, const file_format *format, const known_fields *known,
                          reason *why) {
    if (sections_index(index, name, file, format, why) != STATUS_OK ||
        sections_get(index, header, HEADER, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return sections_read_field(index, header, field, known, why);
}

static bool read_scalar(const scalar_field *field, scalar *out, cursor *from) {
    scalar plain = cursor_scalar(from);
    if (!scalar_is_reduced(field, &plain))
        return false;
    scalar_from_plain(field, out, &plain);
    return true;
}

static status read_rows(circuit *into, const char *name, cursor body, size_t rows, reason *why) {
    size_t lists = SIDES * rows;
    if (lists > body.left / 4)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s promises %zu constraints, more than its section 2 can hold", name, rows);
    size_t most = (body.left - 4 * lists) / TERM_BYTES, terms = 0;
    rows_draft draft;
    if (rows_open(&into->rows, &draft, rows, most, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    uint64_t *starts = draft.starts;
    variable *variables = draft.variables;
    scalar *coefficients = draft.coefficients;
    for (size_t list = 0; list < lists; list++) {
        starts[list] = terms;
        uint32_t count = cursor_u32(&body);
        if (count > most - terms)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s: constraint %zu promises more terms than section 2 holds", name,
                        list / SIDES);
        for (; count > 0; count--, terms++) {
            variables[terms] = cursor_u32(&body);
            if (variables[terms] >= into->variables)
                return FAIL(why, STATUS_BAD_INPUT,
                            "%s: constraint %zu uses wire %" PRIu32 ", and there are only %zu",
                            name, list / SIDES, variables[terms], into->variables);
            if (!read_scalar(into->field, &coefficients[terms], &body))
                return FAIL(why, STATUS_BAD_INPUT,
                            "%s: a coefficient of constraint %zu is not below the prime", name,
                            list / SIDES);
        }
    }
    starts[lists] = terms;
    if (body.left > 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s has %zu bytes in section 2 beyond its %zu constraints", name, body.left,
                    rows);
    return STATUS_OK;
}

static status read_r1cs(circom_circuit *read, const char *name, cursor file,
                        const known_fields *known, reason *why) {
    section_index index;
    cursor header, body;
    if (open_header(&index, &header, &read->field, name, file, &r1cs_format, known, why) !=
            STATUS_OK ||
        sections_get(&index, &body, BODY, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    circuit *into = &read->loaded;
    into->field = known->fields[read->field];
    into->variables = cursor_u32(&header);
    into->inputs = (size_t)1 + cursor_u32(&header);
    into->inputs += cursor_u32(&header);
    cursor_take(&header, 4 + 8); // private inputs and labels
    size_t rows = cursor_u32(&header);
    if (header.overrun)
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short in section 1 (the header)", name);
    if (into->inputs > into->variables)
        return FAIL(why, STATUS_BAD_INPUT, "%s has %zu public wires among %zu", name, into->inputs,
                    into->variables);
    if (cursor_u32(&index.bodies[CUSTOM_GATE_USES]) != 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s uses custom gates, which rows of a * b = c do not enforce", name);
    return read_rows(into, name, body, rows, why);
}

status circom_read_r1cs(circom_circuit *read, const char *name, cursor file,
                        const known_fields *known, reason *why) {
    *read = (circom_circuit){.loaded = {.kind = CIRCUIT_ROWS}};
    status outcome = read_r1cs(read, name, file, known, why);
    if (outcome != STATUS_OK)
        circom_free(read);
    return outcome;
}

static status check_values(const scalar_field *field, const char *name, cursor body, reason *why) {
    for (size_t i = 0; body.left > 0; i++) {
        scalar value = cursor_scalar(&body);
        if (!scalar_is_reduced(field, &value))
            return FAIL(why, STATUS_BAD_INPUT, "%s: value %zu is not below the prime", name, i);
        if (i == 0 && !scalar_equal(&value, &(const scalar){{1}}))
            return FAIL(why, STATUS_BAD_INPUT, "%s does not start with the constant 1", name);
    }
    return STATUS_OK;
}

status circom_read_wtns(scalar **values, const char *name, cursor file, const witness_owner *owner,
                        const known_fields *known, reason *why) {
    section_index index;
    cursor header, body;
    size_t field;
    if (open_header(&index, &header, &field, name, file, &wtns_format, known, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    size_t count = cursor_u32(&header);
    if (field != owner->field)
        return FAIL(why, STATUS_BAD_INPUT, "%s is on %s, but %s is on %s", owner->name,
                    known->names[owner->field], name, known->names[field]);
    if (count != owner->wires)
        return FAIL(why, STATUS_BAD_INPUT, "%s has %zu wires, but %s has %zu values", owner->name,
                    owner->wires, name, count);
    if (sections_get_sized(&index, &body, BODY, count * sizeof(scalar), why) != STATUS_OK ||
        check_values(known->fields[field], name, body, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (memory_allocate((void **)values, body.left, name, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    memcpy(*values, body.at, body.left);
    return STATUS_OK;
}

status circom_read(circom_circuit *read, const char *r1cs_name, cursor r1cs, const char *wtns_name,
                   cursor wtns, const known_fields *known, reason *why) {
    scalar *witness;
    status outcome = circom_read_r1cs(read, r1cs_name, r1cs, known, why);
    if (outcome == STATUS_OK)
        outcome = circom_read_wtns(&witness, wtns_name, wtns,
                                   &(witness_owner){r1cs_name, read->field, read->loaded.variables},
                                   known, why);
    if (outcome != STATUS_OK) {
        circom_free(read);
        return outcome;
    }
    for (size_t i = 0; i < read->loaded.variables; i++)
        scalar_from_plain(read->loaded.field, &witness[i], &witness[i]);
    read->loaded.witness = witness;
    return STATUS_OK;
}

void circom_free(circom_circuit *read) {
    rows_free(&read->loaded.rows);
    free((void *)read->loaded.witness);
    *read = (circom_circuit){0};
}
