// Which units of an area are free, with a tree that finds the lowest gap of any length in ten
// steps. Neighbouring gaps need no merging. Zeroed, it has nothing free.
#pragma once

#include "alloc/pool/bits.h"

enum { AREA_WORDS = 1024, AREA_UNITS = 64 * AREA_WORDS };

// The lengths of a stretch's free units: at its start, at its end, and the most in a row.
typedef struct {
    uint32_t head, tail, longest;
} gap_summary;

typedef struct {
    uint64_t bits[AREA_WORDS];
    gap_summary tree[2 * AREA_WORDS]; // node n has the children 2n and 2n + 1; a leaf is a word
} free_units;

void free_units_assign(free_units *units, size_t first, size_t end, bool is_free);

static inline size_t free_units_longest(const free_units *units) {
    return units->tree[1].longest;
}

// Where the lowest gap of at least `count` units starts. There must be one.
size_t free_units_find(const free_units *units, size_t count);

// Whether the tree agrees with the bits.
bool free_units_are_consistent(const free_units *units);
