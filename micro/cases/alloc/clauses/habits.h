// What programs do besides allocating, which an allocator must put up with. Each has a program of
// its own, which lifetime.c starts.
#pragma once

#include <stdbool.h>

#include "base/rng.h"

typedef struct {
    const char *stage;            // for the reason of a failure
    void (*prepare)(void);        // before the allocator's first call, or NULL
    void (*play)(rng *generator); // after the constructors, with one thread and the ledger open
    bool needs_cxx;
} habit;

// The same habit may stand several times, since each time has other draws.
enum { HABITS = 16 };
extern const habit habits[HABITS];
