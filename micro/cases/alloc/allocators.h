// The allocators that can be raced. Each is preloaded into a plain worker, so the cases simply
// call malloc.
#pragma once

#include "cases/require.h"
#include "ref/ledger.h"

extern const assay_variant allocator_variants[];

// The worker's own malloc and its kin. Entries that the library leaves to libc are not mixed in.
const allocator *running_allocator(void);

// Does ledger_call, and fails the job on a fault. A crash names the call too.
void judge_call(assay_job *job, ledger *book, alloc_call call);
