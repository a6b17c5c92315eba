// The variables of a SHA-256 compression, computed a machine word at a time. Whatever constants
// fold away, each variable that is left is one bit of some operation's result, or its negation.
#pragma once

#include <stddef.h>

#include "circuit/sha256_constants.h"

// Five for each word that the schedule adds, eight for each round, and six more at the end.
enum { SHA256_OPERATIONS = 5 * (ROUNDS - BLOCK_WORDS) + 8 * ROUNDS + 6 };

// For each operation, in the gadget's order. A majority's bits alternate with those of the `and`
// of its last two operands, and a sum includes its carries.
typedef struct {
    uint64_t kept[SHA256_OPERATIONS], negated[SHA256_OPERATIONS];
} sha256_layout;

// `operands` are the state and the message. Writes whole words.
void sha256_wires(uint64_t *bits, const sha256_layout *layout,
                  const uint32_t operands[STATE_WORDS + BLOCK_WORDS]);
