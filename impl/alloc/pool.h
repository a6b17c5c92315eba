// The memory that all heaps share, behind one lock.
#pragma once

#include "alloc/fork_lock.h"
#include "alloc/map.h"
#include "alloc/superslab.h"

enum { CACHE_MAX = 1024, DRAIN_MAX = 1 << 16, SPARE_HUGE_MAX = 16 };

typedef struct {
    unsigned cache;         // blocks that a heap keeps at hand for each class; fewer of large ones
    uint64_t direct_refill; // a bit for each class: fill the cache without writing to the blocks
    unsigned drain;         // remote frees that gather before the owner collects them
    size_t idle_bytes;      // free memory that is kept at first, beside an eighth of what is in use
    bool huge_pages;        // ask for them, beyond the first few superslabs
} slab_switches;

#define SLAB_DEFAULTS ((slab_switches){512, UINT64_MAX, 32, 32 << 20, true})

// Stands just before a block that has a mapping of its own.
typedef struct {
    char *mapping;
    size_t bytes;
} huge_header;

// Zeroed memory is a pool on which every fast path misses.
typedef struct {
    uint8_t classes[TABLE_MAX / BLOCK_MIN + 1]; // by size, in steps of BLOCK_MIN
    const page_source *source;
    slab_switches switches;

    _Alignas(64) fork_lock lock;
    unsigned epoch; // rises when a fork's child gives up the superslabs that it inherited
    list_node *by_free_run[SUPERSLAB_UNITS]; // superslabs, by their longest
    size_t superslabs, used_units, idle_units;
    // A program that takes back what was just given to the kernel gets to keep that much more.
    size_t released_units, reclaimed_units;
    huge_header spare_huge[SPARE_HUGE_MAX]; // freed mappings, oldest first
    size_t spare_huge_count;
    slab_heap *heaps, *orphans; // all of them, and those that no thread has

    unit_map map;
} slab_pool;

// `pool` is zeroed.
void pool_init(slab_pool *pool, const page_source *source, slab_switches switches);

void pool_lock(slab_pool *pool);
void pool_unlock(slab_pool *pool);
// The child's handler for a fork. The other two are those of its lock.
void pool_in_child(slab_pool *pool);

// Units for a slab or run, marked in the map as `kind`; only `start` and `units` are set. Gives
// NULL if that needs a new superslab and there is none, or `may_grow` is false.
slab *pool_take_units(slab_pool *pool, unsigned units, unsigned kind, bool may_grow);
// Lengthens a run where it stands, if the units after it are free.
bool pool_extend_run(slab_pool *pool, slab *run, unsigned units);
void pool_give_units(slab_pool *pool, slab *emptied);

// Gives all idle memory back. Returns whether there was any.
bool pool_trim(slab_pool *pool);
