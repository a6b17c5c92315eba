// Proves that every block and unit of a pool is accounted for. No thread may be using the pool.
#pragma once

#include "alloc/heap/heap.h"

// In blocks, runs included: carved = free + cached + remote + in_use.
typedef struct {
    size_t carved, free, cached, remote, in_use;
} slab_accounts;

// Aborts if the pool's records disagree.
slab_accounts slab_audit(slab_pool *pool);
