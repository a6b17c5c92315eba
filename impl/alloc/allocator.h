// Any allocator, as the table that gates and fuzzers call. Each entry has the C library's contract.
// One that will not be called may be NULL.
#pragma once

#include <stddef.h>

typedef struct {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*memalign)(size_t alignment, size_t size); // the alignment is a power of two
    size_t (*usable_size)(void *block);               // NULL if it cannot be asked
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
    void *(*reallocarray)(void *block, size_t count, size_t size);
} allocator;
