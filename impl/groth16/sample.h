// For tests: the circuit x * y = z as circom would write it, with its constraints before its
// header.
#pragma once

#include <string.h>

#include "field/scalar.h"

typedef struct {
    uint8_t bytes[400];
    size_t size;
} sample_file;

enum { SAMPLE_WIRE_AT = 28, SAMPLE_PRIME_AT = 160, SAMPLE_ROWS_AT = 216, SAMPLE_VALUES_AT = 76 };

static inline void sample_put(sample_file *file, const void *bytes, size_t size) {
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

#define SAMPLE_WORDS(file, ...)                                                                    \
    sample_put(file, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}))

static inline sample_file sample_r1cs(const scalar_field *field) {
    sample_file file = {"r1cs", 4};
    SAMPLE_WORDS(&file, 1, 2, 2, 120, 0);
    for (uint32_t side = 0; side < 3; side++)
        SAMPLE_WORDS(&file, 1, (side + 1) % 3 + 1, 1, 0, 0, 0, 0, 0, 0, 0);
    SAMPLE_WORDS(&file, 1, 64, 0, 32);
    sample_put(&file, &field->modulus, sizeof(scalar));
    SAMPLE_WORDS(&file, 4, 1, 0, 2, 4, 0, 1);
    return file;
}

// x is 3 and y is 11.
static inline sample_file sample_wtns(const scalar_field *field, uint64_t z) {
    sample_file file = {"wtns", 4};
    SAMPLE_WORDS(&file, 2, 2, 1, 40, 0, 32);
    sample_put(&file, &field->modulus, sizeof(scalar));
    SAMPLE_WORDS(&file, 4, 2, 128, 0);
    sample_put(&file, (const scalar[]){{{1}}, {{z}}, {{3}}, {{11}}}, 4 * sizeof(scalar));
    return file;
}
