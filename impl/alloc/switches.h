// slab's switches as the environment sets them.
#pragma once

#include "alloc/pool.h"

// A bit for each class, from the smallest.
#define ALL_CLASSES ((INT64_C(1) << (CLASS_COUNT - 1)) - 1)

// Reads SLAB_CACHE, SLAB_DIRECT_REFILL, SLAB_DIRECT_CLASSES and SLAB_DRAIN. A value that is out of
// range gets a line on stderr and is ignored. Calls neither malloc nor stdio.
slab_switches slab_switches_from_environment(void);
