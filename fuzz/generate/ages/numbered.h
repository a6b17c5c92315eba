// Blocks that are too many for the ledger, or on threads that its lock would keep apart. Each only
// holds its own number, at both ends.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t *start; // NULL for no block
    uint32_t words, number;
} numbered_block;

// Judges what a call for `size` bytes, and at least 4, gave, and writes the number. NULL is a fault
// unless `may_fail`, or the machine explains it.
numbered_block numbered_take(void *start, size_t size, uint32_t number, bool may_fail);
// These two accept no block.
void numbered_check(const numbered_block *block);
void numbered_free(numbered_block *block);
