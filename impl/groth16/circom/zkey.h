// snarkjs's proving keys (.zkey): their layout, and the reader.
#pragma once

#include "groth16/circom/sections.h"
#include "groth16/key.h"

enum {
    ZKEY_PROTOCOL = 1,
    ZKEY_HEADER,
    ZKEY_INPUT_BASES,
    ZKEY_TERMS,
    ZKEY_A,
    ZKEY_B1,
    ZKEY_B2,
    ZKEY_C,
    ZKEY_H,
    ZKEY_CEREMONY,
};

enum { ZKEY_GROTH16 = 1, ZKEY_HASH_BYTES = 64 };

// Its coefficient is in Montgomery form twice over.
typedef struct {
    uint32_t side, row, wire;
    uint8_t coefficient[sizeof(scalar)];
} zkey_term;

// What setup.h writes in place of the circuit's hash.
#define ZKEY_UNSAFE_MARK "UNSAFE: the trapdoor is known. For benchmarks only. From assay."

typedef struct {
    const cpu_curve *curve;
    size_t variables, inputs, terms;
    unsigned log_n;
} key_shape;

// Refuses what is too large to prove.
status key_shape_validate(const key_shape *shape, const char *name, reason *why);

// Of any section but a ceremony with contributions.
size_t zkey_section_bytes(const key_shape *shape, unsigned id);

// A key whose header has been read, and agrees with the sizes of its sections.
typedef struct {
    key_shape shape;
    section_index index;
    cursor header_points;
} key_file;

// Allocates nothing. `curves` are by curve_id, and `name` is for messages.
status zkey_open(key_file *opened, const char *name, cursor file, const cpu_curve *const *curves,
                 reason *why);

// Each includes those before it.
typedef enum { KEY_VERIFIER, KEY_POINTS, KEY_ROWS } key_parts;

// What zkey_load allocates, but for the distinct coefficients, which are seldom many.
size_t zkey_loaded_bytes(const key_shape *shape, key_parts parts);

// Copies the key out of its file, checking that every number is in range. Points are not tested.
status zkey_load(proving_key *key, const key_file *opened, key_parts parts, reason *why);
// zkey_open, and then zkey_load.
status zkey_read(proving_key *key, const char *name, cursor file, const cpu_curve *const *curves,
                 key_parts parts, reason *why);
void zkey_free(proving_key *key);
