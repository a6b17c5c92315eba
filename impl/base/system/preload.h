// Which library's malloc is running, and putting one in place. Nothing here calls malloc.
#pragma once

#include <stdbool.h>

#include "base/status.h"

// The path of the file whose definition of the symbol is in use, or "".
const char *preload_provider(const char *symbol);
bool preload_provides(const char *library, const char *symbol);
bool preload_contains(const char *library, const void *address);

// The loader only warns about a preload that fails, and a library may export no malloc at all.
// Either way libc's would run under the library's name.
status preload_verify(const char *library, reason *why);

// Starts this program again with the library preloaded, unless that has been done. Unlike a
// variable in the environment, this leaves a debugger or a fuzzer around it on libc's malloc.
void preload_by_restart(const char *library, char **arguments);
