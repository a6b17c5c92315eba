// A plug-in for slab_user.c.
#include <stdlib.h>

#include "base/compiler.h"

// The loader allocates this for each thread that touches it.
static _Thread_local volatile char scratch[32 << 20];

EXPORTED void *plugin_allocate(size_t size) {
    return malloc(size);
}

EXPORTED void *plugin_touch_scratch(void *unused) {
    scratch[0] = 1;
    return unused;
}
