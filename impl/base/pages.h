// Memory straight from the kernel. Never calls malloc.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

BEGIN_C

enum { HUGE_PAGE_BYTES = 2 << 20 };

size_t page_size(void);

// Zeroed pages, or NULL. `alignment` is a power of two, or 0 for a page.
void *pages_map(size_t bytes, size_t alignment);

// The same at exactly that address, if nothing is there.
bool pages_map_at(void *start, size_t bytes);

// As pages_map, on huge pages where the kernel allows: for large arrays that are used in full.
void *pages_map_huge(size_t bytes);

// Takes the size that was mapped. NULL is ignored.
void pages_unmap(void *start, size_t bytes);

// Asks for huge pages under a mapped range. The kernel may refuse.
void pages_prefer_huge(void *start, size_t bytes);

// Keeps huge pages from being made under it, even where the kernel always makes them.
void pages_avoid_huge(void *start, size_t bytes);

// Gives a range's memory back but keeps its addresses, which then hold zeros. It fails on pages
// that are locked.
bool pages_purge(void *start, size_t bytes);

// Resizes a mapping, perhaps moving it. On failure gives NULL and leaves it as it was.
void *pages_remap(void *start, size_t bytes, size_t new_bytes);

END_C
