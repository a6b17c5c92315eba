// slab's switches as the environment sets them.
#pragma once

#include "alloc/pool.h"

// Reads SLAB_CACHE, SLAB_DIRECT_REFILL and SLAB_DRAIN. A value that is out of range gets a line on
// stderr and is ignored. Calls neither malloc nor stdio.
slab_switches slab_switches_from_environment(void);
