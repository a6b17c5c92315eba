// Where a pool's memory comes from. Fuzzers replace it to fix addresses and to make calls fail.
#pragma once

#include <stddef.h>

// Each call is as base/pages.h describes it.
typedef struct {
    void *(*map)(size_t bytes, size_t alignment);
    void (*unmap)(void *start, size_t bytes);
    void *(*remap)(void *start, size_t bytes, size_t new_bytes);
    void (*purge)(void *start, size_t bytes);
    void (*prefer_huge)(void *start, size_t bytes);
} page_source;

extern const page_source kernel_pages;
