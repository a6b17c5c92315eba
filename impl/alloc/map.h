// What lies at each unit of the address space, so that `free` needs nothing from near the block.
// A zeroed map is empty. Reading takes no lock; the pool's lock covers the rest.
#pragma once

#include <stdbool.h>

#include "alloc/classes.h"
#include "alloc/source.h"

// A kind is a size class, or one of these.
enum { KIND_NONE = 0, KIND_RUN = CLASS_COUNT, KIND_HUGE, KIND_COUNT };

enum {
    LEAF_UNITS = 1 << 16,
    LEAF_COUNT = 1 << 16,
    NEAR_LEAVES = 16,
    NEAR_UNITS = NEAR_LEAVES * LEAF_UNITS
};

// The leaves for the 64 GiB around the first mapping lie side by side in `near`, where most
// programs' blocks are found with one load. Pages of it that are never touched cost nothing.
typedef struct {
    uintptr_t near_start; // as a unit's number
    bool placed;
    uint8_t *spare_leaf;
    uint8_t near[NEAR_UNITS];
    // Leaves as distances from `empty_leaf`, so that a missing one needs no test.
    uintptr_t leaves[LEAF_COUNT];
    uint8_t empty_leaf[LEAF_UNITS];
} unit_map;

static inline uintptr_t *map_leaf(unit_map *map, const void *address) {
    return &map->leaves[((uintptr_t)address >> UNIT_LOG) / LEAF_UNITS % LEAF_COUNT];
}

static inline uint8_t *map_entry(unit_map *map, const void *address) {
    uintptr_t leaf = (uintptr_t)map->empty_leaf + *map_leaf(map, address);
    return (uint8_t *)leaf + ((uintptr_t)address >> UNIT_LOG) % LEAF_UNITS;
}

static ALWAYS_INLINE size_t map_kind(unit_map *map, const void *address) {
    uintptr_t place = ((uintptr_t)address >> UNIT_LOG) - map->near_start;
    return LIKELY(place < NEAR_UNITS) ? map->near[place] : *map_entry(map, address);
}

// Makes sure that the next map_cover cannot fail.
static inline bool map_reserve(unit_map *map, const page_source *source) {
    if (!map->spare_leaf)
        map->spare_leaf = source->map(LEAF_UNITS, 0);
    return map->spare_leaf != NULL;
}

// Lets the entries near `address` be written, which includes those of its whole superslab.
static inline void map_cover(unit_map *map, const void *address) {
    if (!map->placed) {
        // Mappings mostly follow at lower addresses.
        size_t last = (size_t)(map_leaf(map, address) - map->leaves);
        size_t first = min_size(max_size(last + 2, NEAR_LEAVES), LEAF_COUNT) - NEAR_LEAVES;
        for (size_t i = 0; i < NEAR_LEAVES; i++)
            map->leaves[first + i] =
                (uintptr_t)&map->near[i * LEAF_UNITS] - (uintptr_t)map->empty_leaf;
        map->near_start = first * LEAF_UNITS;
        map->placed = true;
    }
    if (*map_leaf(map, address) == 0) {
        *map_leaf(map, address) = (uintptr_t)map->spare_leaf - (uintptr_t)map->empty_leaf;
        map->spare_leaf = NULL;
    }
}
