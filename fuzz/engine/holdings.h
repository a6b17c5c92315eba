// What the process holds, for finding leaks and for judging estimates. It is counted only under
// ASan, and is otherwise zero.
#pragma once

#include <stddef.h>

typedef struct {
    size_t heap_bytes;
    size_t mapped_bytes; // by the program's own calls, and not by its libraries'
    size_t descriptors;
} holdings;

holdings holdings_now(void);

static inline size_t held_bytes(void) {
    const holdings now = holdings_now();
    return now.heap_bytes + now.mapped_bytes;
}
