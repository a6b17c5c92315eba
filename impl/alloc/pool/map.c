#include "alloc/pool/map.h"

static char *area_start(const void *address) {
    return (char *)address - (uintptr_t)address % AREA_BYTES;
}

void map_init(unit_map *map, char *first_extent) {
    map->first_extent = first_extent;
    map->near_start = (uintptr_t)area_start(first_extent) / UNIT_BYTES;
}

bool map_reserve(unit_map *map, const page_source *source) {
    if (!map->spare)
        map->spare = source->map(sizeof(area), 0);
    return map->spare != NULL;
}

static void link_area(unit_map *map, area *added) {
    area *lower = map->highest;
    while (lower && lower->start > added->start)
        lower = lower->lower;
    area **from_below = lower ? &lower->higher : &map->lowest;
    added->lower = lower;
    added->higher = *from_below;
    *from_below = added;
    *(added->higher ? &added->higher->lower : &map->highest) = added;
}

area *map_cover(unit_map *map, const void *address) {
    area *home = map_area(map, address);
    if (home)
        return home;
    home = map->spare;
    map->spare = NULL;
    home->start = area_start(address);
    uintptr_t place = (uintptr_t)home->start / UNIT_BYTES - map->near_start;
    home->kinds = place < NEAR_UNITS ? &map->near[place] : home->far_kinds;
    atomic_store_explicit(&map->areas[(uintptr_t)address / AREA_BYTES % AREA_COUNT], home,
                          memory_order_release);
    link_area(map, home);
    return home;
}

void map_relink(unit_map *map) {
    map->lowest = map->highest = map->spare = NULL;
    for (size_t i = 0; i < AREA_COUNT; i++)
        if (map->areas[i])
            link_area(map, map->areas[i]);
}
