// Blocks with a mapping of their own: those too large for a run, and large ones that keep growing,
// which the kernel can move without copying.
#pragma once

#include "alloc/pool/pool.h"

// The block is all zeros. `alignment` is a power of two.
void *huge_allocate(slab_pool *pool, size_t size, size_t alignment);
void huge_free(slab_pool *pool, void *block);
// Zero if no huge block starts exactly there. The kind of `block`'s unit is huge.
size_t huge_usable_size(slab_pool *pool, const void *block);
// Gives NULL, with the block as it was, if the mapping cannot be resized.
void *huge_resize(slab_pool *pool, void *block, size_t size);
