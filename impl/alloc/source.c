#include "alloc/source.h"

#include "alloc/stats.h"
#include "base/pages.h"

static void *map(size_t bytes, size_t alignment) {
    stats_count(STAT_MAPPINGS, 0, 1);
    return pages_map(bytes, alignment);
}

const page_source kernel_pages = {map, pages_unmap, pages_remap, pages_purge, pages_prefer_huge};
