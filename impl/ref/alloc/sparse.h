// Spares an allocator the page faults with which it would clear or copy a large block that was
// hardly used. The results are those of memset and memmove, but untouched pages stay so.
#pragma once

#include <stddef.h>

void *sparse_fill(void *to, int value, size_t bytes);
void *sparse_copy(void *to, const void *from, size_t bytes);

// From here on, libraries' calls of memcpy, memmove and memset go there if they are vast.
void sparse_take_over(void);
