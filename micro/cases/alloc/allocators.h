// The allocators that can be raced. Each is preloaded into a plain worker, so the cases simply
// call malloc.
#pragma once

#include "cases/require.h"
#include "ref/alloc/ledger.h"

extern const assay_variant allocator_variants[];

// The worker's own malloc and its kin. The usable size is asked only of a library that has it.
const allocator *running_allocator(void);
// Whether a function is defined by the same library as malloc.
bool comes_with_malloc(const char *symbol);
