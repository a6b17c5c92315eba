// slab's switches as the environment sets them.
#pragma once

#include "alloc/pool/pool.h"

// A bit for each class, from the smallest.
#define ALL_CLASSES ((INT64_C(1) << (CLASS_COUNT - 1)) - 1)

// Reads the variables that docs/slab.md lists. A value that is out of range gets a line on stderr
// and is ignored. Calls neither malloc nor stdio.
slab_switches slab_switches_from_environment(void);
