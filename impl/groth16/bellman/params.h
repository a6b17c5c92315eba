// The keys of bellman and bellperson, which Filecoin uses.
//
// A .vk is alpha and beta in G1, beta and gamma in G2, delta in both, and a list of the inputs'
// points. A .params goes on with the lists H, C, A, B1 and B2. A list is a 32-bit big-endian count
// and points as ec/encoding.h says. A and B leave out the wires that they lack, and the file does
// not say which those are. Anything after the last list is ignored.
#pragma once

#include "groth16/circom/sections.h"
#include "groth16/key.h"

// In the file's order.
extern const query_id bellman_queries[QUERIES];

// Its lists lie within the file, and nothing else has been checked.
typedef struct {
    const char *name; // for messages
    const uint8_t *head, *bases;
    key_size size; // of a .vk, only the curve and the inputs
    const uint8_t *lists[QUERIES];
} bellman_file;

// Neither allocates, or reads more than the counts and the first point.
status bellman_open_vk(bellman_file *opened, const char *name, cursor file, const cpu_curve *curve,
                       reason *why);
status bellman_open_params(bellman_file *opened, const char *name, cursor file,
                           const cpu_curve *curve, reason *why);

// The label that bellman_trapdoor was given for this key, or NO_LABEL for anyone else's key.
enum { NO_LABEL = -1, BELLMAN_LABELS = 64 };
int bellman_label(const bellman_file *opened);
// The plain alpha that carries a label.
scalar bellman_marked_alpha(int label);

// What a key must be told of its circuit. The counts and densities are a synthesis's.
typedef struct {
    const cpu_curve *curve;
    size_t variables, inputs, rows;
    const uint64_t *density[SIDE_C];
} bellman_circuit;

// It borrows the densities.
static inline bellman_circuit bellman_circuit_of(const cpu_curve *curve, const synthesis *made) {
    return (bellman_circuit){curve,
                             made->variables,
                             made->inputs,
                             made->rows,
                             {made->density[SIDE_A], made->density[SIDE_B]}};
}

key_size bellman_size_of(const bellman_circuit *shape);
bool bellman_fits(const bellman_file *opened, const key_size *size);
size_t bellman_vk_bytes(const key_size *size);
size_t bellman_params_bytes(const key_size *size);
// What bellman_load allocates.
size_t bellman_loaded_bytes(const key_size *size);

// Decodes the verifying key, but does not test its points. The queries stay in the file, which must
// outlive the key; with no `shape` there are none. Close the key's memory, whatever this gives.
status bellman_load(proving_key *key, const bellman_file *opened, const bellman_circuit *shape,
                    reason *why);

// The six points that a file starts with.
enum { BELLMAN_HEAD_BYTES_MAX = 6 * POINT_BYTES_MAX };
// Gives their length.
size_t bellman_write_head(uint8_t *head, const proving_key *key);
