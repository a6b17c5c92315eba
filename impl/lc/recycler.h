// Buffers of 2^k elements that are cut from large chunks, and kept for reuse once they are dropped.
#pragma once

#include "base/poison.h"
#include "lc/builder.h"

// Starts zeroed but for `element_bytes`, which is a multiple of 8.
typedef struct {
    size_t element_bytes;
    void *spare[64]; // linked through their first word
    char *next, *end;
    void *chunks;
} recycler;

void *recycler_cut(recycler *pool, builder *work, unsigned log_count);
// Frees every buffer, dropped or not.
void recycler_close(recycler *pool, builder *work);

// NULL if there is no memory.
static inline void *recycler_take(recycler *pool, builder *work, unsigned log_count) {
    void *buffer = pool->spare[log_count];
    if (UNLIKELY(!buffer))
        return recycler_cut(pool, work, log_count);
    unpoison(buffer, pool->element_bytes << log_count);
    pool->spare[log_count] = *(void **)buffer;
    return buffer;
}

// `count` is the power of two that the buffer was taken with.
static inline void recycler_give(recycler *pool, void *buffer, size_t count) {
    void **spare = &pool->spare[__builtin_ctzll(count)];
    unpoison(buffer, sizeof *spare);
    *(void **)buffer = *spare;
    *spare = buffer;
    poison(buffer, pool->element_bytes * count);
}
