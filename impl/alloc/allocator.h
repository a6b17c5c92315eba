// Any allocator, as the table that gates and fuzzers call. Each entry has the C library's contract.
#pragma once

#include <stddef.h>

typedef struct {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*memalign)(size_t alignment, size_t size); // the alignment is a power of two
    size_t (*usable_size)(void *block);               // NULL if it cannot be asked
} allocator;
