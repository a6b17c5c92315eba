// Huge pages where many threads take fresh memory by turns. Each thread that touches a huge page
// before it is ready clears one of its own, and all but one are thrown away. So such extents start
// with small pages, and the timer merges those once the pool has stopped growing.
#pragma once

#include "alloc/pool/pool.h"

// For these three the lock is held.

// The caller has taken so many fresh units.
void crowding_count(slab_pool *pool, size_t units);
// Of the next extents to be added.
bool crowding_expected(const slab_pool *pool);
void crowding_note_growth(slab_pool *pool);

// For the timer. Returns whether it needs another tick.
bool crowding_tick(slab_pool *pool);
