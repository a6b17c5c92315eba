// A folder of keys, under the names that filecoin-proofs gives them.
#pragma once

#include <limits.h>

#include "filecoin/circuits.h"
#include "groth16/bellman/params.h"

typedef enum { KEY_PARAMS, KEY_VK, KEY_FILES } key_file_kind;

typedef struct {
    char text[PATH_MAX];
} key_path;

// FOLDER/v28-NAME-HASH.params, or .vk.
status key_path_of(key_path *path, const char *folder, const filecoin_shape *shape,
                   key_file_kind kind, reason *why);

// What our own keys for this shape are marked with.
static inline int key_label(const filecoin_shape *shape) {
    return (int)(shape->kind * SECTOR_SIZES + shape->size);
}

// It must stay where it is, since `file` points to `path`.
typedef struct {
    key_path path;
    cursor bytes;
    bellman_file file;
} mapped_key;

// Refuses a key that is missing or malformed, or has another shape's label or number of inputs.
// Unmap its bytes, whatever this gives.
status mapped_key_open(mapped_key *key, const char *folder, const filecoin_shape *shape,
                       key_file_kind kind, reason *why);
// Says whose key it is instead, and gives STATUS_BAD_INPUT.
status mapped_key_refuse(const mapped_key *key, const filecoin_shape *wanted, reason *why);

// A circuit, with all that its key depends on.
typedef struct {
    netlist *net;
    bellman_circuit counts;
    key_size size;
    memory_block memory;
} keyed_circuit;

// Close it, whatever this gives.
status keyed_circuit_open(keyed_circuit *made, const filecoin_shape *shape, reason *why);
void keyed_circuit_close(keyed_circuit *made);
