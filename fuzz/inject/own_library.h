// A user's library, which is built beside the fuzz targets. It has its own `ttyslot` and `valloc`,
// as the C library does, and a container that builds nothing.
#pragma once

#include "library/gadgets_link.h"

#define OWN_LIBRARY_FILE "libown.so"

enum { OWN_TTYSLOT = 4711 };

// It exports one of these as "own_library".
typedef struct {
    gadgets_copy container;
    // Each makes that call from within the library.
    int (*call_ttyslot)(void), (*call_getppid)(void);
    void *(*call_valloc)(size_t size);
} own_exports;
