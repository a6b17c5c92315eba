#pragma once

#include <sys/mman.h>

#include "base/check.h"

// Zeroed pages that child processes share, and so that a fork need not copy. Never calls malloc.
static inline void *shared_memory(size_t bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}
