// Invariants. A broken one is a bug, so it aborts.
#pragma once

#include "base/compiler.h"

// The checked, sanitized and fuzzing flavours set this; timed code never does.
#ifndef CHECKED
#define CHECKED 0
#endif

BEGIN_C
// Uses neither stdio nor malloc, so an allocator may call it.
__attribute__((noreturn, cold)) void check_failed(const char *file, const char *function,
                                                  const char *condition);
END_C

// Holds in every flavour.
#define CHECK(condition)                                                                           \
    (LIKELY(condition) ? (void)0 : check_failed(__FILE__, __func__, #condition))

// Always compiled, and evaluated only where CHECKED is set.
#define ASSERT(condition) (CHECKED ? CHECK(condition) : (void)0)
