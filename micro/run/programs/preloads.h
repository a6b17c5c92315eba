// The loader only warns about a preload that it cannot load, and a static program ignores one.
// Either way the C library would run under that library's name.
#pragma once

#include "process/process.h"

// For assay's own LD_PRELOAD, which whole programs inherit.
status preloads_check_own(reason *why);

// Has the loader of each of its processes log into the folder, since a command may discard stderr.
void preloads_trace(process_spec *spec, const char *folder);

// After a run: the loader's words about a preload that failed, or NULL. `errors` holds the run's
// stderr. The logs in the folder, if there are any, are used up.
const char *preloads_failure(const char *errors, const char *folder);

bool program_ignores_preloads(const char *path);
