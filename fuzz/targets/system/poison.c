// Our own pools must tell ASan which of their bytes are in use, or it would miss errors inside
// them.
#include "alloc/slab.h"
#include "base/memory.h"
#include "base/pages.h"
#include "lc/recycler.h"
#include "targets/system/scenes.h"

// slab is asked for odd sizes, so there is always slack.
static void expect_live(char *block, size_t size) {
    block[0] = block[size - 1] = 1;
    CHECK(is_poisoned(block + size));
}

static void poison_buffers(rng *generator) {
    builder work = {.memory = &system_allocator};
    recycler buffers = {.element_bytes = 40};
    for (size_t i = 0; i < 64; i++) {
        const unsigned log_count = rng_below(generator, 12);
        const size_t bytes = buffers.element_bytes << log_count;
        char *buffer = recycler_take(&buffers, &work, log_count);
        expect_live(buffer, bytes);
        if (i % 2)
            continue;
        recycler_give(&buffers, buffer, (size_t)1 << log_count);
        CHECK(is_poisoned(buffer) && is_poisoned(buffer + bytes - 1));
        CHECK(recycler_take(&buffers, &work, log_count) == buffer);
    }
    recycler_close(&buffers, &work);
}

void poison_pools(rng *generator) {
    slab_pool *pool = pages_map(sizeof *pool, 0);
    pool_init(pool, &kernel_pages, SLAB_DEFAULTS);
    slab_heap *heap = heap_acquire(pool);
    for (size_t i = 0; i < 400; i++) {
        size_t size = 1 + 2 * rng_below(generator, 8U << rng_below(generator, 15));
        char *block = i % 2 ? slab_allocate(heap, size) : slab_allocate_zeroed(heap, size);
        expect_live(block, size);
        size = (size / 4 + rng_below(generator, 2 * (uint32_t)size)) | 1;
        char *resized = slab_resize(heap, block, size);
        CHECK(resized == block || is_poisoned(block));
        expect_live(resized, size);
        slab_free_slowly(pool, i % 3 ? heap : NULL, resized);
        CHECK(is_poisoned(resized) && is_poisoned(resized + size - 1));

        memory_block arrays = {0};
        memory_take(&arrays, size, 1);
        CHECK(memory_open(&arrays, "an array", &(reason){""}) == STATUS_OK);
        expect_live(memory_take(&arrays, size, 1), size);
        memory_close(arrays);
        CHECK(!HAVE_ASAN || !is_poisoned(arrays.start + size));
    }
    poison_buffers(generator);
}
