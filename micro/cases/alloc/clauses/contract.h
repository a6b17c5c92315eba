// The allocator's contract as the gate's clauses. Every case runs them all, and relies on some.
#pragma once

#include "assay.h"

enum { RELIES_ON_REALLOC = 1, RELIES_ON_THREADS = 2, RELIES_ON_EVERY_ENTRY = 4 };

// The name, the clause in ref/contract.h, and whether a case with those RELIES_ON needs it.
#define FOR_EACH_CLAUSE(X)                                                                         \
    X("first-call", first_call, false)                                                             \
    X("sizes", sizes, true)                                                                        \
    X("calloc", calloc, (RELIES_ON)&RELIES_ON_EVERY_ENTRY)                                         \
    X("realloc", realloc, (RELIES_ON)&RELIES_ON_REALLOC)                                           \
    X("memalign", memalign, false)                                                                 \
    X("posix_memalign", posix_memalign, false)                                                     \
    X("aligned_alloc", aligned_alloc, false)                                                       \
    X("valloc", valloc, false)                                                                     \
    X("pvalloc", pvalloc, false)                                                                   \
    X("impossible", impossible, false)                                                             \
    X("exhaustion", exhaustion, false)                                                             \
    X("endurance", endurance, true)                                                                \
    X("steady", steady, true)                                                                      \
    X("contention", contention, (RELIES_ON)&RELIES_ON_THREADS)                                     \
    X("remote-free", remote_free, (RELIES_ON)&RELIES_ON_THREADS)                                   \
    X("orphans", orphans, (RELIES_ON)&RELIES_ON_THREADS)                                           \
    X("steady-handoff", steady_handoff, (RELIES_ON)&RELIES_ON_THREADS)                             \
    X("destructors", destructors, false)                                                           \
    X("fork", any_fork, false)

// Those of clauses.h, on which no case relies. Only `check` runs a clause whose name begins
// with "long-".
#define FOR_EACH_MODEL_CLAUSE(X)                                                                   \
    X("edges", edges, false)                                                                       \
    X("long-lifetime", lifetime, false)                                                            \
    X("long-process", process, false)                                                              \
    X("long-pairs", pairs, false)                                                                  \
    X("long-mixture", mixture, false)                                                              \
    X("long-churn", churn, false)                                                                  \
    X("long-limits", limits, false)                                                                \
    X("long-counts", counts, false)                                                                \
    X("long-bytes", bytes, false)                                                                  \
    X("long-idle", idle, false)                                                                    \
    X("long-threads", threads, false)                                                              \
    X("long-races", races, false)                                                                  \
    X("long-forks", forks, false)

#define DECLARE_CLAUSE(title, clause, needed) void check_contract_##clause(assay_job *job);
FOR_EACH_CLAUSE(DECLARE_CLAUSE)
FOR_EACH_MODEL_CLAUSE(DECLARE_CLAUSE)

#define CLAUSE_ENTRY(title, clause, needed)                                                        \
    {.name = (title), .check = check_contract_##clause, .advisory = !(needed), .shared = true},
