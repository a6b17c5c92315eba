// When and how a pool gives memory back to the kernel.
#pragma once

#include "alloc/pool/pool.h"

// For these three the lock is held.

// The units have just been taken, and not all of them were idle.
void pool_after_fresh_units(slab_pool *pool, area *home, size_t first, size_t end);
// Memory has just been freed. What is over the limit goes back, or is left to the timer.
void pool_limit_idle(slab_pool *pool);
// A program that gives back more than it ever held is taking it again, and gets the timer.
void pool_count_released(slab_pool *pool, size_t units);

// Gives back idle units until no more than `units_to_keep` are left. Returns whether there were
// any.
bool pool_release(slab_pool *pool, size_t units_to_keep);
// For the timer: keeps as much as was taken in the last two ticks. Returns whether that is a lot.
bool pool_tick(slab_pool *pool);
// Gives back the memory under a range inside units that the caller holds.
void pool_punch(slab_pool *pool, char *start, size_t bytes);
