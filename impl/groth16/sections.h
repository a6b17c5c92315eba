// The container that circom and snarkjs use for .r1cs, .wtns and .zkey files.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "field/scalar.h"

// Bytes that are being read. Reading past the end gives zeros and sets `overrun`.
typedef struct {
    const uint8_t *at;
    size_t left;
    bool overrun;
} cursor;

// Gives the bytes, or NULL.
const uint8_t *cursor_take(cursor *from, size_t bytes);
uint32_t cursor_u32(cursor *from);
uint64_t cursor_u64(cursor *from);
scalar cursor_scalar(cursor *from);

enum { SECTION_IDS = 16 };

typedef struct {
    const char *name;           // for messages
    cursor bodies[SECTION_IDS]; // by id; `at` is NULL for one that is absent
} section_index;

// `magic` is "r1cs", "wtns" or "zkey". Sections may come in any order, and unknown ones are
// ignored.
status sections_index(section_index *index, const char *name, cursor file, const char *magic,
                      uint32_t version_max, reason *why);

// `title` says what the section holds.
status sections_get(const section_index *index, cursor *body, unsigned id, const char *title,
                    reason *why);

// Reads the element size and prime that start a header. Gives the field's place among `fields`.
status sections_read_field(const section_index *index, cursor *header, size_t *which,
                           const scalar_field *const *fields, size_t field_count, reason *why);

// The whole file, mapped. An empty one maps to nothing.
status file_map(cursor *file, const char *path, reason *why);
void file_unmap(cursor file);
