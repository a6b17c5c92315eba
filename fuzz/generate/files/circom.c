#include "generate/files/circom.h"

#include <string.h>

#include "base/check.h"

static void put(circom_file *file, const void *bytes, size_t size) {
    CHECK(file->size + size <= sizeof file->bytes);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

static void put_word(circom_file *file, size_t word) {
    put(file, &(uint32_t){(uint32_t)word}, sizeof(uint32_t));
}

static void put_plain(circom_file *file, const ref_field *field, const scalar *value) {
    scalar plain;
    ref_plain_copy(field, &plain, value, 1);
    put(file, &plain, sizeof plain);
}

void add_section(circom_file *file, uint32_t id, const void *body, size_t size) {
    file->bytes[AT_SECTIONS]++;
    put_word(file, id);
    put(file, &(uint64_t){size}, sizeof(uint64_t));
    put(file, body, size);
}

static void begin(circom_file *file, circom_file *header, const char *magic, unsigned version,
                  const circuit *system) {
    file->size = 0;
    put(file, magic, 4);
    put_word(file, version);
    put_word(file, 0);
    put_word(header, sizeof(scalar));
    put(header, &system->field->modulus, sizeof(scalar));
    put_word(header, system->variables);
}

void write_r1cs(circom_file *file, const ref_field *field, const circuit *system) {
    const given_rows *rows = &system->rows;
    const size_t publics = system->inputs - 1;
    // Outputs, public and private inputs, labels in two words, and rows.
    const size_t counts[] = {publics / 2, publics - publics / 2, 0, system->variables, 0,
                             rows->rows};
    circom_file header = {{0}}, body = {{0}};
    begin(file, &header, "r1cs", 1, system);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        put_word(&header, counts[i]);
    for (size_t list = 0; list < SIDES * rows->rows; list++) {
        put_word(&body, rows->starts[list + 1] - rows->starts[list]);
        for (size_t i = rows->starts[list]; i < rows->starts[list + 1]; i++) {
            put_word(&body, rows->variables[i]);
            put_plain(&body, field, &rows->coefficients[i]);
        }
    }
    add_section(file, 1, header.bytes, header.size);
    add_section(file, 2, body.bytes, body.size);
}

void write_wtns(circom_file *file, const ref_field *field, const circuit *system) {
    circom_file header = {{0}}, body = {{0}};
    begin(file, &header, "wtns", 2, system);
    for (size_t i = 0; i < system->variables; i++)
        put_plain(&body, field, &system->witness[i]);
    add_section(file, 1, header.bytes, header.size);
    add_section(file, 2, body.bytes, body.size);
}
