// What this program was built from.
#pragma once

#include <stdbool.h>

#include "base/status.h"

typedef struct {
    const char *commit; // empty if the sources were not in git
    bool dirty;
    const char *compiler, *flags;
} build_record;

extern const build_record this_build;

// Where the program still stands in its checkout, fails if a source has changed since the build.
status build_check_fresh(reason *why);
