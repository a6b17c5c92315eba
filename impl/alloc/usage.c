#include "alloc/usage.h"

slab_usage slab_measure(slab_pool *pool) {
    pool_lock(pool);
    slab_usage usage = {.mapped = pool->mapped_extents * EXTENT_BYTES,
                        .idle = pool->idle_units * UNIT_BYTES,
                        .huge_blocks = pool->huge_blocks,
                        .huge_bytes = pool->huge_bytes};
    pool_unlock(pool);
    size_t in_use = -RELAXED(pool->heapless_bytes);
    for (slab_heap *heap = pool->heaps; heap; heap = heap->next) {
        in_use += RELAXED(heap->held_bytes);
        for (size_t size_class = 1; size_class < CLASS_COUNT; size_class++) {
            size_t cached = (size_t)(heap->top[size_class] - heap->floor[size_class]);
            in_use -= cached <= CACHE_MAX ? cached * pool->shapes[size_class].size : 0;
        }
    }
    usage.in_use = in_use > PTRDIFF_MAX ? 0 : min_size(in_use, usage.mapped);
    return usage;
}
