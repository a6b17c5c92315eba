// A set of disjoint address ranges, each with a slot's number: a treap in an array, since code
// that judges malloc cannot call it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define RANGE_NONE UINT32_MAX

typedef struct {
    uintptr_t start, end;
    uint32_t children[2];
} range_node;

typedef struct {
    range_node *nodes; // one for each slot
    uint32_t root;     // starts as RANGE_NONE
} range_set;

// Gives the slot of a range that this one overlaps, or adds it and gives RANGE_NONE.
uint32_t ranges_add(range_set *set, uint32_t slot, uintptr_t start, uintptr_t end);
void ranges_remove(range_set *set, uint32_t slot);
