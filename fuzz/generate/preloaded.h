// A preloaded allocator's entry points, called through the ledger.
#pragma once

#include "ref/alloc/ledger.h"

enum { PRELOADED_SLOTS = 1 << 14 };

// The ledger's kinds of call come first. Each form of `new` is later freed by its own `delete`.
enum {
    ENTRY_NEW = CALL_FREE + 1,
    ENTRY_NEW_ARRAY,
    ENTRY_NEW_SIZED,
    ENTRY_NEW_SIZED_ARRAY,
    ENTRY_NEW_ALIGNED,
    ENTRY_NEW_ALIGNED_ARRAY,
    ENTRIES,
};

// Once, before main. Starts the program again with the given library preloaded. Warns of the entry
// points that the library leaves to libc; malloc stands in for them.
void preloaded_find(char **arguments);

// The two numbers are the ledger's.
void preloaded_begin(size_t dense_bytes, size_t samples);
// Frees what is in the slot, unless the call takes it. `alignment_log` also gives a calloc's count.
void preloaded_call(unsigned entry, uint32_t slot, size_t size, unsigned alignment_log);
bool preloaded_holds(uint32_t slot);
size_t preloaded_size(uint32_t slot);
void preloaded_trim(void);
// Frees every block.
void preloaded_end(void);
