// Blocks too large, or too aligned, for a superslab. Each has a mapping of its own.
#pragma once

#include "alloc/pool.h"

// `alignment` is a power of two. With `zeroed`, the block is all zeros.
void *huge_allocate(slab_pool *pool, size_t size, size_t alignment, bool zeroed);
void huge_free(slab_pool *pool, void *block);
size_t huge_usable_size(const void *block);
// Gives NULL, with the block as it was, if the mapping cannot be resized.
void *huge_resize(slab_pool *pool, void *block, size_t size);
