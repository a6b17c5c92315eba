// How a pool maps more extents. Its lock is held.
#pragma once

#include "alloc/pool/pool.h"

// Adds at least that many free units. They are in a row, unless an area ends among them.
bool pool_grow(slab_pool *pool, size_t units);
// Adds the area's units from `first` to at least `end`, if none of them is mapped yet.
bool pool_grow_at(slab_pool *pool, area *home, size_t first, size_t end);
