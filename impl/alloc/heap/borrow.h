// Taking blocks from other heaps' slabs. These write and count them as slabs_take does.
#pragma once

#include "alloc/heap/heap.h"

// It gives up in the end, since a fork may have caught the commons in use.
size_t borrow_from_commons(slab_pool *pool, size_t size_class, void **end, size_t wanted);

// Only if the heap has no free block itself. A few live blocks could otherwise keep most of a
// sleeping thread's slabs out of use.
size_t borrow_from_sleeper(slab_heap *heap, size_t size_class, void **end, size_t wanted);
