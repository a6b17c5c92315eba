// The container that circom and snarkjs use for .r1cs, .wtns and .zkey files.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "groth16/stages.h"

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
    const char *magic; // "r1cs", "wtns" or "zkey"
    uint32_t version_max;
    const char *titles[SECTION_IDS]; // what each section holds, for messages
} file_format;

typedef struct {
    const char *name; // for messages
    const file_format *format;
    cursor bodies[SECTION_IDS]; // by id; `at` is NULL for one that is absent
} section_index;

// Sections may come in any order, and unknown ones are ignored.
status sections_index(section_index *index, const char *name, cursor file,
                      const file_format *format, reason *why);

status sections_get(const section_index *index, cursor *body, unsigned id, reason *why);
// The same, for a section that the header says has `bytes`.
status sections_get_sized(const section_index *index, cursor *body, unsigned id, size_t bytes,
                          reason *why);

// The scalar fields that may be met, and their curves' names.
typedef struct {
    size_t count;
    const scalar_field *fields[CURVE_COUNT];
    const char *names[CURVE_COUNT];
} known_fields;

// `curves` are by curve_id.
known_fields known_fields_of(const cpu_curve *const *curves);

// Reads an element size and a prime. Gives the field's place among the known ones.
status sections_read_field(const section_index *index, cursor *header, size_t *which,
                           const known_fields *known, reason *why);

// What a file that is not as expected seems to be, or NULL.
const char *file_recognise(cursor file);

// The whole file, mapped. An empty one maps to nothing.
status file_map(cursor *file, const char *path, reason *why);
void file_unmap(cursor file);
