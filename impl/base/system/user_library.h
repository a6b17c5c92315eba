// Loads a user's shared object so that it runs its own code.
//
// The loader binds a library's calls to whatever the process has already, before the library's own
// definitions. The programs that load such libraries therefore link GMP, Jansson and libcrypto
// statically and hide them. That leaves the C library, whose names are dealt with here.
#pragma once

#include "base/status.h"

// `binding` is RTLD_NOW or RTLD_LAZY. If the library brings a malloc and none is preloaded, this
// program starts again with that one preloaded, since a process can have only one.
status user_library_open(void **library, const char *path, int binding, reason *why);
// The other way round: a user's program has loaded a library of ours. The program's calls go to
// that library's definitions from now on, as if it had been preloaded.
status user_program_rebind(void *library, reason *why);
