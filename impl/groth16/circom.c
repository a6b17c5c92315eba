#include "groth16/circom.h"

#include <inttypes.h>
#include <stdlib.h>

#include "field/scalar_math.h"

enum { HEADER = 1, BODY = 2, CUSTOM_GATE_USES = 5, TERM_BYTES = 4 + sizeof(scalar) };

static status open_header(section_index *index, cursor *header, size_t *field, const char *name,
                          cursor file, const char *magic, uint32_t version_max,
                          const known_fields *known, reason *why) {
    if (sections_index(index, name, file, magic, version_max, why) != STATUS_OK ||
        sections_get(index, header, HEADER, "the header", why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return sections_read_field(index, header, field, known->fields, known->count, why);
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
    uint64_t *starts = malloc((lists + 1) * sizeof *starts);
    variable *variables = malloc((most + 1) * sizeof *variables);
    scalar *coefficients = malloc((most + 1) * sizeof *coefficients);
    into->rows = (given_rows){rows, starts, variables, coefficients};
    if (!starts || !variables || !coefficients)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the %zu MiB of terms in %s",
                    body.left >> 20, name);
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
    if (open_header(&index, &header, &read->field, name, file, "r1cs", 1, known, why) !=
            STATUS_OK ||
        sections_get(&index, &body, BODY, "the constraints", why) != STATUS_OK)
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

static status read_wtns(circom_circuit *read, const char *name, cursor file, const char *r1cs_name,
                        const known_fields *known, reason *why) {
    section_index index;
    cursor header, body;
    size_t field;
    if (open_header(&index, &header, &field, name, file, "wtns", 2, known, why) != STATUS_OK ||
        sections_get(&index, &body, BODY, "the values", why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    circuit *into = &read->loaded;
    size_t count = cursor_u32(&header);
    if (field != read->field)
        return FAIL(why, STATUS_BAD_INPUT, "%s is on %s, but %s is on %s", r1cs_name,
                    known->names[read->field], name, known->names[field]);
    if (count != into->variables)
        return FAIL(why, STATUS_BAD_INPUT, "%s has %zu wires, but %s has %zu values", r1cs_name,
                    into->variables, name, count);
    if (body.left != count * sizeof(scalar))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s promises %zu values, but its section 2 has %zu bytes", name, count,
                    body.left);
    scalar *witness = malloc(body.left);
    into->witness = witness;
    if (!witness)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the %zu MiB of %s", body.left >> 20,
                    name);
    for (size_t i = 0; i < count; i++)
        if (!read_scalar(into->field, &witness[i], &body))
            return FAIL(why, STATUS_BAD_INPUT, "%s: value %zu is not below the prime", name, i);
    if (!scalar_equal(&witness[0], &into->field->one))
        return FAIL(why, STATUS_BAD_INPUT, "%s does not start with the constant 1", name);
    return STATUS_OK;
}

status circom_read(circom_circuit *read, const char *r1cs_name, cursor r1cs, const char *wtns_name,
                   cursor wtns, const known_fields *known, reason *why) {
    *read = (circom_circuit){.loaded = {.kind = CIRCUIT_ROWS}};
    status outcome = read_r1cs(read, r1cs_name, r1cs, known, why);
    if (outcome == STATUS_OK)
        outcome = read_wtns(read, wtns_name, wtns, r1cs_name, known, why);
    if (outcome != STATUS_OK)
        circom_free(read);
    return outcome;
}

void circom_free(circom_circuit *read) {
    const given_rows *rows = &read->loaded.rows;
    const void *arrays[] = {rows->starts, rows->variables, rows->coefficients,
                            read->loaded.witness};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free((void *)arrays[i]);
    *read = (circom_circuit){0};
}
