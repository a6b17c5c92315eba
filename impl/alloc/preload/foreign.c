#include "alloc/preload/foreign.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "base/check.h"

// This one has no second name.
size_t libc_usable_size(void *block) {
    size_t (*usable_size)(void *);
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    CHECK(libc && (*(void **)&usable_size = dlsym(libc, "malloc_usable_size")));
    dlclose(libc);
    return usable_size(block);
}
