// A pool of slab's on the kernel's pages, whose heaps stand for threads and whose timer's ticks are
// made by hand. Each scene has a process of its own, and holds slab to docs/slab.md.
#pragma once

#include "alloc/audit.h"
#include "alloc/heap/stash.h"
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "alloc/usage.h"
#include "inject/advice.h"
#include "targets/system/scenes.h"

enum { KIB = 1 << 10, BLOCKS = 1 << 14 };
// What is kept for good, and the size from which a heap is large.
#define IDLE_BYTES (SLAB_DEFAULTS.idle_bytes)
#define LARGE_BYTES (2 * IDLE_BYTES)

extern slab_pool *pool;
extern slab_heap *heap; // its first
extern void *blocks[BLOCKS];

void open_pool(slab_switches switches);
// With the other switches as usual.
void open_timed_pool(bool has_timer);

// Fills the first `count` of `blocks`, and writes to both ends of each.
void take_blocks(slab_heap *taker, size_t count, size_t size);
void free_blocks(slab_heap *freer, size_t count);

// In use or idle.
size_t pool_bytes(void);
size_t resident_bytes(void);
bool is_resident(const void *address);
size_t cached_blocks(const slab_heap *owner, size_t size);

// The timer has been asked for, and runs until it has nothing left to do.
void tick_until_done(void);
