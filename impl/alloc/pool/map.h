// What lies at each unit of the address space, so that `free` needs nothing from near the block.
// A zeroed map is empty. A unit's kind and entry belong to whoever holds the unit, and are read
// with no lock. The pool's lock covers the rest.
#pragma once

#include <stdatomic.h>

#include "alloc/classes.h"
#include "alloc/pool/free_units.h"
#include "alloc/pool/source.h"
#include "base/pages.h"

// A kind is a size class, or one of these. They mark only a block's first unit.
enum { KIND_NONE = 0, KIND_RUN = CLASS_COUNT, KIND_HUGE, KIND_COUNT };

// An area is an aligned GiB of addresses. It is mapped in extents, each the size of a huge page.
enum {
    AREA_BYTES = AREA_UNITS * UNIT_BYTES,
    AREA_COUNT = 1 << 18,
    EXTENT_BYTES = HUGE_PAGE_BYTES,
    EXTENT_UNITS = EXTENT_BYTES / UNIT_BYTES,
    AREA_EXTENTS = AREA_UNITS / EXTENT_UNITS,
    NEAR_AREAS = 16,
    NEAR_UNITS = NEAR_AREAS * AREA_UNITS,
};

// A holed extent has given some memory back. It refuses huge pages, or the kernel would refill it.
// A crowded one is yet to ask for them.
enum { EXTENT_UNMAPPED, EXTENT_MAPPED, EXTENT_HOLED, EXTENT_CROWDED };

typedef struct slab slab;

typedef union {
    slab *slab;      // for a size class
    size_t units;    // for a run
    size_t extent;   // for a huge block: its bytes, plus its offset in the unit
    void *next_span; // in a heap's stash, where the kind is none
} unit_entry;

typedef struct area {
    struct area *lower, *higher;
    char *start;
    uint8_t *kinds; // its part of the map's `near`, or else `far_kinds`
    size_t mapped_extents, idle_units;
    uint8_t extents[AREA_EXTENTS];
    uint64_t idle[AREA_WORDS]; // the free units that have been used; the others hold zeros
    free_units free;           // only those that are mapped
    unit_entry entries[AREA_UNITS];
    uint8_t far_kinds[AREA_UNITS];
} area;

// The pool grows upwards from `first_extent`, where a kind is found with one load. Pages of the map
// that are never touched cost nothing.
typedef struct {
    uintptr_t near_start; // as a unit's number
    _Alignas(64) char *first_extent;
    area *lowest, *highest, *spare;
    uint8_t near[NEAR_UNITS];
    _Atomic(area *) areas[AREA_COUNT];
} unit_map;

void map_init(unit_map *map, char *first_extent);
// Makes sure that the next map_cover cannot fail.
bool map_reserve(unit_map *map, const page_source *source);
// The area of `address`, which is made if there is none.
area *map_cover(unit_map *map, const void *address);
// Mends the list of areas, which a fork may have caught half changed.
void map_relink(unit_map *map);

// NULL if nothing of the pool's was ever there.
static ALWAYS_INLINE area *map_area(unit_map *map, const void *address) {
    return atomic_load_explicit(&map->areas[(uintptr_t)address / AREA_BYTES % AREA_COUNT],
                                memory_order_acquire);
}

// Its place in its area.
static ALWAYS_INLINE size_t unit_of(const void *address) {
    return (uintptr_t)address / UNIT_BYTES % AREA_UNITS;
}

// Of an area's bits, one for each unit.
static inline size_t count_in_extent(const uint64_t *bits, size_t extent) {
    return bits_count(bits, extent * EXTENT_UNITS, (extent + 1) * EXTENT_UNITS);
}

static ALWAYS_INLINE unit_entry *map_entry(unit_map *map, const void *address) {
    return &map_area(map, address)->entries[unit_of(address)];
}

static inline void map_set(unit_map *map, const void *start, size_t units, size_t kind,
                           unit_entry entry) {
    area *home = map_area(map, start);
    uint8_t *kinds = home->kinds;
    for (size_t unit = unit_of(start), end = unit + units; unit < end; unit++) {
        kinds[unit] = (uint8_t)kind;
        home->entries[unit] = entry;
    }
}

static inline size_t map_kind(unit_map *map, const void *address) {
    const area *home = map_area(map, address);
    return home ? home->kinds[unit_of(address)] : KIND_NONE;
}

// False for an address that is not near.
static ALWAYS_INLINE bool map_near_kind(const unit_map *map, size_t *kind, const void *address) {
    uintptr_t place = ((uintptr_t)address >> UNIT_LOG) - map->near_start;
    if (UNLIKELY(place >= NEAR_UNITS))
        return false;
    *kind = map->near[place];
    return true;
}
