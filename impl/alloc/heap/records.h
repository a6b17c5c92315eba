// Where slabs' records live: in units of their own, which go back to the pool like any others. The
// caller holds or visits the heap.
#pragma once

#include "alloc/heap/heap.h"

// Fills a unit. A record that is not in use has no owner.
typedef struct {
    list_node node;
    list_node *unused; // records that were given back
    unsigned carved, in_use;
    slab records[];
} record_page;

enum { PAGE_RECORDS = (UNIT_BYTES - sizeof(record_page)) / sizeof(slab) };

// NULL if there is no memory.
slab *record_take(slab_heap *heap);
void record_give(slab_heap *heap, slab *record);

static inline record_page *record_page_of(const slab *record) {
    return (record_page *)((const char *)record - (uintptr_t)record % UNIT_BYTES);
}
