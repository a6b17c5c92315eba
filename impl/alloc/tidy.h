// Getting back the memory that heaps are not using, and giving it to the kernel.
#pragma once

#include "alloc/heap/heap.h"

// What has not been used for two whole ticks goes back at the next.
enum { TICK_MILLISECONDS = 200 };

// The timer's work. Returns whether there may be more to do at the next tick.
bool slab_tick(slab_pool *pool);

// Everything that can go back does, at once. `own` is the caller's heap, or NULL. Returns whether
// there was any.
bool slab_trim(slab_pool *pool, slab_heap *own);
