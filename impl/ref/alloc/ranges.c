#include "ref/alloc/ranges.h"

#include "base/rng.h"

// A node's priority is above its children's.
static uint64_t priority(uint32_t slot) {
    return rng_mix((uint64_t)slot + 1);
}

static uint32_t *child_toward(const range_set *set, uint32_t node, uintptr_t start) {
    return &set->nodes[node].children[start > set->nodes[node].start];
}

uint32_t ranges_add(range_set *set, uint32_t slot, uintptr_t start, uintptr_t end) {
    for (uint32_t node = set->root; node != RANGE_NONE; node = *child_toward(set, node, start))
        if (start < set->nodes[node].end && set->nodes[node].start < end)
            return node;

    uint32_t *link = &set->root;
    while (*link != RANGE_NONE && priority(*link) > priority(slot))
        link = child_toward(set, *link, start);
    // The subtree that stood here is split into the new node's two children.
    range_node *added = &set->nodes[slot];
    uint32_t node = *link, *ends[2] = {&added->children[0], &added->children[1]};
    *link = slot;
    added->start = start;
    added->end = end;
    while (node != RANGE_NONE) {
        int side = set->nodes[node].start > start;
        *ends[side] = node;
        ends[side] = &set->nodes[node].children[!side];
        node = *ends[side];
    }
    *ends[0] = *ends[1] = RANGE_NONE;
    return RANGE_NONE;
}

void ranges_remove(range_set *set, uint32_t slot) {
    uint32_t *link = &set->root;
    while (*link != slot)
        link = child_toward(set, *link, set->nodes[slot].start);
    uint32_t sides[2] = {set->nodes[slot].children[0], set->nodes[slot].children[1]};
    while (sides[0] != RANGE_NONE && sides[1] != RANGE_NONE) {
        int side = priority(sides[1]) > priority(sides[0]);
        *link = sides[side];
        link = &set->nodes[sides[side]].children[!side];
        sides[side] = *link;
    }
    *link = sides[sides[0] == RANGE_NONE];
}
