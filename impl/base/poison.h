// Tells AddressSanitizer which bytes of our own pools may be touched. Empty in other flavours.
#pragma once

#include <stddef.h>

#include "base/compiler.h"

#if HAVE_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

// For a pool's own reads and writes of links inside poisoned blocks.
#define IGNORES_POISON __attribute__((no_sanitize("address")))

static inline void poison(const void *start, size_t bytes) {
    ASAN_POISON_MEMORY_REGION(start, bytes);
}

static inline void unpoison(const void *start, size_t bytes) {
    ASAN_UNPOISON_MEMORY_REGION(start, bytes);
}
