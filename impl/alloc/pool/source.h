// Where a pool's memory comes from. Fuzzers replace it to fix addresses and to make calls fail.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Calls without a comment are as base/pages.h describes them.
typedef struct {
    // A multiple of 2 MiB, after which many addresses are likely to stay unused.
    char *(*open_space)(const void *pool);
    void *(*map)(size_t bytes, size_t alignment);
    bool (*map_at)(void *start, size_t bytes);
    void (*unmap)(void *start, size_t bytes);
    void *(*remap)(void *start, size_t bytes, size_t new_bytes);
    // Zeroes any range, and gives back the memory of the whole pages in it.
    void (*clear)(void *start, size_t bytes);
    void (*prefer_huge)(void *start, size_t bytes);
    void (*avoid_huge)(void *start, size_t bytes);
    // Moves what is there into huge pages now, if it prefers them. It may have been unmapped.
    void (*collapse)(void *start, size_t bytes);
} page_source;

extern const page_source kernel_pages;
