// Filecoin's four kinds of proof at the network's five sector sizes: all that a circuit, and so a
// key, depends on.
#pragma once

#include <stdbool.h>

#include "circuit/poseidon/poseidon.h"

// In the order of PROOF_KIND_WORDS.
typedef enum { KIND_POREP, KIND_WINDOW_POST, KIND_WINNING_POST, KIND_SNAP, PROOF_KINDS } proof_kind;
#define PROOF_KIND_WORDS "porep|window-post|winning-post|snap"

// In the order of SECTOR_SIZE_WORDS.
typedef enum {
    SECTOR_2KIB,
    SECTOR_8MIB,
    SECTOR_512MIB,
    SECTOR_32GIB,
    SECTOR_64GIB,
    SECTOR_SIZES
} sector_size;
#define SECTOR_SIZE_WORDS "2KiB|8MiB|512MiB|32GiB|64GiB"

extern const char *const proof_kind_names[PROOF_KINDS], *const sector_size_names[SECTOR_SIZES];

enum {
    NODE_BYTES = 32,
    NODE_BITS_MAX = 31,
    LAYERS_MAX = 11,
    BASE_PARENTS = 6, // in a node's own layer
    EXPANDER_PARENTS = 8,
    PARENTS = BASE_PARENTS + EXPANDER_PARENTS,
    LABEL_PARENTS = 37, // a label hashes its parents over and over, to this many
    SNAP_CHOICES = 6,   // of how many high bits of a node pick its encoding factor
};

typedef struct {
    proof_kind kind;
    sector_size size;
    unsigned node_bits;  // a sector has 2^node_bits nodes
    unsigned sectors;    // in a partition; a WinningPoSt counts its one sector for each challenge
    unsigned challenges; // of each sector in a partition
    unsigned layers;     // PoRep
    // SnapDeals: a node's highest bits are its partition, and the next ones its apex leaf.
    unsigned partition_bits, apex_bits;
    unsigned high_bits[SNAP_CHOICES];
} filecoin_shape;

filecoin_shape filecoin_shape_of(proof_kind kind, sector_size size);

// With the constant 1.
size_t filecoin_input_count(const filecoin_shape *shape);
// The inputs and the private values of one partition, in the order that circuits.h gives.
size_t filecoin_value_count(const filecoin_shape *shape);

// The data tree is binary SHA-256. The others are Poseidon, of arity 8 but for a binary top level
// if a bit is left over. This is the log of the arity of the level above the lowest `below` bits.
static inline unsigned poseidon_level_bits(unsigned node_bits, unsigned below) {
    return node_bits - below < 3 ? 1 : 3;
}

static inline unsigned poseidon_path_siblings(unsigned node_bits) {
    return node_bits / 3 * 7 + node_bits % 3;
}

// BLS12-381's.
const scalar_field *filecoin_field(void);

typedef enum { HASH_OF_2, HASH_OF_8, HASH_OF_11, HASH_FOR_RANDOMNESS, FILECOIN_HASHES } hash_id;

// Derived at its first use. Any thread may call it.
const poseidon *filecoin_hash(hash_id which);

// For a node of a tree, or a column of labels.
static inline const poseidon *filecoin_hash_of(unsigned arity) {
    return filecoin_hash(arity == 2 ? HASH_OF_2 : arity == 8 ? HASH_OF_8 : HASH_OF_11);
}
