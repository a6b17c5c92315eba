// A heap's slabs. The caller holds or visits the heap.
#pragma once

#include "alloc/heap/heap.h"
#include "base/check.h"

// Writes up to `wanted` blocks just below `end`, the first to be used on top, and gives how many.
// It starts a new slab only if there is no block at all.
size_t slabs_take(slab_heap *heap, size_t size_class, void **end, size_t wanted);

static inline bool slabs_have_block(const slab_heap *heap, size_t size_class) {
    list_node *const *shelves = heap->classes[size_class].shelves;
    return shelves[SHELF_PARTIAL] || shelves[SHELF_SPARSE] || shelves[SHELF_PUNCHED];
}

// Puts a slab where it belongs now that more of it is free, and gives it up if all of it is.
void slab_reshelve(slab *home);

// Takes back the `count` blocks whose bits are given.
static ALWAYS_INLINE void slab_mark_free(slab *home, size_t word, uint64_t bits, unsigned count) {
    CHECK((home->free[word] & bits) == 0 && "a block was freed twice");
    home->free[word] |= bits;
    home->words_with_free |= (uint16_t)(1U << word);
    if (UNLIKELY((home->free_blocks += (uint16_t)count) >= home->moves_at))
        slab_reshelve(home);
}

// Gives back the free pages of the class's sparse slabs, until the owner comes to wait.
void slabs_punch(slab_heap *heap, size_t size_class);
