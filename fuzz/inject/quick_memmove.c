// ASan's own memmove copies a byte at a time, which is slow for the containers that insert by it.
#include <strings.h>

#include "base/poison.h"

#if HAVE_ASAN

// NOLINTBEGIN(*-reserved-*): the linker's names

// ASan does not intercept it. The compiler would turn a direct call into memmove.
static void (*const volatile libc_bcopy)(const void *from, void *to, size_t bytes) = bcopy;

void *__real___asan_memmove(void *to, void *from, size_t bytes);

void *__wrap___asan_memmove(void *to, void *from, size_t bytes) {
    if (bytes > (size_t)1 << 40 || __asan_region_is_poisoned(to, bytes) ||
        __asan_region_is_poisoned(from, bytes))
        return __real___asan_memmove(to, from, bytes);
    libc_bcopy(from, to, bytes);
    return to;
}

// NOLINTEND(*-reserved-*)

#endif
