// The one ledger that judges every call of a process. A fault ends the trial.
#pragma once

#include "ref/alloc/ledger.h"

extern ledger book;

// Once in a process. Blocks carry a pattern for `dense_bytes` from each end, and in samples
// between.
void book_open(uint32_t slots, size_t dense_bytes);
void book_call(alloc_call call, uint32_t slot);
void book_check_all(void);

// Limits the process's addresses, or only its writable ones, to so many more than it has. Any call
// may then give NULL.
void book_limit(bool is_data, size_t spare_bytes);
void book_lift_limit(void);
