// Whether the allocator's fork handler takes its locks in an order that deadlocks.
#pragma once

#include "ref/alloc/contract.h"

// It starts this program again, with the same preload, once for each lock that fork takes after the
// allocator's handler.
contract_clause contract_fork_order;
