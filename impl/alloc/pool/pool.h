// The memory that all heaps share, behind one lock. Units are taken from the lowest addresses and
// given back to the kernel from the highest, which keeps huge pages full.
#pragma once

#include "alloc/fork_lock.h"
#include "alloc/pool/map.h"

enum { CACHE_MAX = 1024, DRAIN_MAX = 1 << 16 };

typedef struct {
    unsigned cache;         // the most blocks that a heap keeps at hand for a class
    uint64_t direct_refill; // a bit for each class: fill the cache without writing to the blocks
    unsigned drain;         // remote frees that gather before the owner collects them
    size_t idle_bytes;      // free memory that is kept for good; the other limits follow from it
    bool huge_pages;        // ask for them
    bool timer;             // keep more than that for a moment, where it pays
} slab_switches;

#define SLAB_DEFAULTS ((slab_switches){512, UINT64_MAX, 32, 6 << 20, true, true})

// The timer is whatever calls slab_tick. The pool asks for it when memory is worth keeping for a
// moment, or can be had back only once a thread has gone quiet.
typedef enum { TIMER_OFF, TIMER_WANTED, TIMER_RUNNING, TIMER_REFUSED } timer_state;

typedef struct slab_heap slab_heap;

// Zeroed memory is a pool on which every fast path misses.
typedef struct {
    uint8_t classes[SMALL_MAX / BLOCK_MIN + 1]; // by size, in steps of BLOCK_MIN
    class_shape shapes[KIND_COUNT];             // zeros but for the classes
    const page_source *source;
    slab_switches switches;
    _Atomic(timer_state) timer;
    atomic_bool is_large;             // it holds enough that giving some back matters
    atomic_uint threads;              // the most that have had heaps at once
    atomic_size_t last_adopted_class; // that a cache takes whoever owns the block
    _Atomic(slab_heap *) heaps;
    _Atomic(slab_heap *) commons; // lends blocks to threads that need only a few of a class
    // For each class, the last heap to get a sparse slab while its owner was away.
    _Alignas(64) _Atomic(slab_heap *) lenders[CLASS_COUNT];

    _Alignas(64) fork_lock lock;
    bool was_torn; // by a fork, after which not everything is accounted for
    size_t mapped_extents, used_units, idle_units, huge_blocks, huge_bytes;
    size_t peak_units, released_units; // since the timer last ran
    size_t taken_units[2];             // in this tick, and in the one before
    struct {
        size_t units, turns; // fresh ones that were taken, and how often the taker changed
        pthread_t taker;
    } since_growth;
    bool has_grown;               // in this tick
    slab_heap *orphans;           // the heaps that no thread has
    atomic_size_t heapless_bytes; // freed by threads that had no heap

    unit_map map;
} slab_pool;

#define RELAXED(variable) atomic_load_explicit(&(variable), memory_order_relaxed)

// `pool` is zeroed.
void pool_init(slab_pool *pool, const page_source *source, slab_switches switches);

void pool_lock(slab_pool *pool);
void pool_unlock(slab_pool *pool);
// The child's handler for a fork. The other two are those of its lock.
void pool_in_child(slab_pool *pool);

// Anything longer gets a mapping of its own.
static inline size_t pool_run_max(const slab_pool *pool) {
    return min_size(32 * pool->switches.idle_bytes, AREA_BYTES / 4);
}

static inline bool pool_is_threaded(const slab_pool *pool) {
    return RELAXED(pool->threads) > 1;
}

// The lock is held.
static inline void pool_note_peak(slab_pool *pool) {
    pool->peak_units = max_size(pool->peak_units, pool->used_units + pool->huge_bytes / UNIT_BYTES);
}

static inline timer_state pool_timer(const slab_pool *pool) {
    return RELAXED(pool->timer);
}

static inline bool pool_has_timer(const slab_pool *pool) {
    return pool_timer(pool) == TIMER_WANTED || pool_timer(pool) == TIMER_RUNNING;
}

static inline void pool_want_timer(slab_pool *pool) {
    atomic_compare_exchange_strong(&pool->timer, &(timer_state){TIMER_OFF}, TIMER_WANTED);
}

// Units whose kind is none, or NULL. `alignment` is a power of two, or 0.
char *pool_take(slab_pool *pool, size_t units, size_t alignment, bool zeroed);
// The lowest gap that has room for `least` units, or NULL. It takes up to `*units` of it, and says
// how many. It stops at the end of an extent if it can.
char *pool_take_some(slab_pool *pool, size_t *units, size_t least);
// Takes the units just after `end`, if they are free.
bool pool_extend(slab_pool *pool, char *end, size_t units);
// Their kind is none again.
void pool_give(slab_pool *pool, char *start, size_t units);
