// The contract of C, POSIX and glibc for malloc and its kin, clause by clause. Each is meant for a
// process of its own, which it may crash, hang or leave short of memory.
#pragma once

#include "ref/alloc/ledger.h"

typedef struct {
    const allocator *table;
    uint64_t seed;
    char *activity; // CALL_TEXT_SIZE bytes, kept up to date for whoever sees a crash
    // Called now and then, on any thread, for as long as the allocator answers.
    void (*progress)(void *context);
    void *context;
    reason why;
    size_t
        refused; // if the fault is a NULL, which lack of memory would excuse: the bytes asked for
    reason warning; // about what is odd but legal; empty if nothing was
} contract_run;

// Memory that grows by less counts as bounded.
enum { GROWTH_ALLOWED = 48 << 20 };

typedef status contract_clause(contract_run *run);

// On one thread.
contract_clause contract_first_call, contract_sizes, contract_calloc, contract_realloc,
    contract_memalign, contract_posix_memalign, contract_aligned_alloc, contract_valloc,
    contract_pvalloc, contract_impossible, contract_exhaustion, contract_endurance;

// On several, or about memory that must stay bounded.
contract_clause contract_contention, contract_remote_free, contract_orphans, contract_destructors,
    contract_fork, contract_steady, contract_steady_handoff;

// This process's memory, in bytes: all that is mapped, or what is resident.
size_t process_bytes(bool resident);
