// Proves that every block of a pool is accounted for. No thread may be using the pool.
#pragma once

#include "alloc/heap.h"

// In blocks, runs included, over all superslabs: carved = free + cached + remote + in_use.
typedef struct {
    size_t carved, free, cached, remote, in_use;
} slab_accounts;

// Aborts if the pool's records disagree.
slab_accounts slab_audit(slab_pool *pool);
