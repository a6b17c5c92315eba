#include "lc/recycler.h"

#include "base/numbers.h"

// Under ASan a poisoned gap follows each buffer.
enum { CHUNK_BYTES = 32 << 10, GAP_BYTES = HAVE_ASAN ? 32 : 0 };

void *recycler_cut(recycler *pool, builder *work, unsigned log_count) {
    size_t bytes = pool->element_bytes << log_count;
    if ((size_t)(pool->end - pool->next) < bytes + GAP_BYTES) {
        size_t room = max_size(bytes + GAP_BYTES, CHUNK_BYTES);
        void **chunk = builder_allocate(work, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        *chunk = pool->chunks;
        pool->chunks = chunk;
        pool->next = (char *)(chunk + 1);
        pool->end = pool->next + room;
        poison(pool->next, room);
    }
    char *buffer = pool->next;
    pool->next += bytes + GAP_BYTES;
    unpoison(buffer, bytes);
    return buffer;
}

void recycler_close(recycler *pool, builder *work) {
    for (void *next; pool->chunks; pool->chunks = next) {
        next = *(void **)pool->chunks;
        work->memory->free(pool->chunks);
    }
}
