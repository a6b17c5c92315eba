// Counts of the slow paths, so that a user can see that one really fired. They are kept only where
// SLAB_STATS is set, and are printed at exit.
#pragma once

#include <stddef.h>

#ifndef SLAB_STATS
#define SLAB_STATS 0
#endif

// The last two belong to no class, and are counted under 0.
typedef enum {
    STAT_REFILLS,
    STAT_DIRECT,
    STAT_TAKEN,
    STAT_OVERFLOWS,
    STAT_DRAINED,
    STAT_SLABS,
    STAT_DRAINS,
    STAT_MAPPINGS,
    STAT_KINDS
} slab_stat;

void stats_record(slab_stat kind, size_t size_class, size_t amount);

static inline void stats_count(slab_stat kind, size_t size_class, size_t amount) {
    if (SLAB_STATS)
        stats_record(kind, size_class, amount);
}
