// Large arrays, refused with figures before the kernel would kill the process for them.
#pragma once

#include <stddef.h>

#include "base/status.h"

BEGIN_C

// The least that the machine, the process's control groups and its own limits leave. This and the
// next two never call malloc.
size_t memory_free_bytes(void);

// The name of a limit in force under which allocations fail, or NULL. A control group's is not one:
// there the kernel kills.
const char *memory_refusing_limit(void);

// Gives STATUS_NO_MEMORY, saying what `purpose` needs and what is free, unless `bytes` fit.
status memory_check(size_t bytes, const char *purpose, reason *why);

// Zeroed, for `free`.
status memory_allocate(void **start, size_t bytes, const char *purpose, reason *why);

// Zeroed arrays in one mapping. A function that calls `memory_take` for each array runs twice: on
// a zeroed block to find the size, and again after `memory_open` to get the addresses.
typedef struct {
    char *start;
    size_t used, bytes;
} memory_block;

void *memory_take(memory_block *block, size_t count, size_t size);
// Takes room for a copy of `owner`, which usually holds the block, and so comes last.
void *memory_take_copy(memory_block *block, const void *owner, size_t size);
status memory_open(memory_block *block, const char *purpose, reason *why);
// A zeroed block is ignored.
void memory_close(memory_block block);

END_C
