// glibc's malloc with a known policy for blocks of 64 KiB and more. The variable POLICY names it:
//   thrifty    each is a mapping of its own, which `free` gives back
//   hoarding   nothing is ever given back
//   careless   gives back a page in the middle of the last such block, though that is live
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "alloc/libc.h"
#include "base/compiler.h"

enum { LARGE = 64 << 10 };

static bool careless;
static char *last;

__attribute__((constructor)) static void choose_policy(void) {
    const char *policy = getenv("POLICY");
    careless = policy && strcmp(policy, "careless") == 0;
    if (policy && strcmp(policy, "hoarding") == 0) {
        mallopt(M_MMAP_MAX, 0);
        mallopt(M_TRIM_THRESHOLD, -1);
    } else {
        mallopt(M_MMAP_THRESHOLD, LARGE);
    }
}

EXPORTED void *malloc(size_t size) {
    char *block = libc_malloc(size);
    if (!careless || size < LARGE)
        return block;
    size_t page = (size_t)getpagesize();
    if (last)
        madvise(last + 2 * page - (uintptr_t)last % page, page, MADV_DONTNEED);
    last = block;
    return block;
}

EXPORTED void free(void *block) {
    if (careless && block == last)
        last = NULL;
    libc_free(block);
}
