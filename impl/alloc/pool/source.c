#include "alloc/pool/source.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "alloc/stats.h"
#include "base/numbers.h"
#include "base/pages.h"

// The kernel places mappings downwards from the libraries, so it leaves the addresses a few TiB
// below them alone. The bits of the pool's address that rounding loses choose the distance, which
// keeps most of its randomness. Valgrind starts at the bottom instead.
static char *open_space(const void *pool) {
    uintptr_t here = (uintptr_t)pool, gib = here >> 30,
              distance = min_size(1024 + (here >> 12) % 4096, gib / 2);
    return (char *)((gib < 64 ? gib + 32 : gib - distance) << 30);
}

static void *map(size_t bytes, size_t alignment) {
    stats_count(STAT_MAPPINGS, 0, 1);
    return pages_map(bytes, alignment);
}

static bool map_at(void *start, size_t bytes) {
    stats_count(STAT_MAPPINGS, 0, 1);
    return pages_map_at(start, bytes);
}

static void clear(void *start, size_t bytes) {
    size_t before = min_size(bytes, -(uintptr_t)start & (page_size() - 1)),
           whole = (bytes - before) & -page_size();
    char *pages = (char *)start + before;
    if (whole == 0 || !pages_purge(pages, whole))
        whole = 0;
    memset(start, 0, before);
    memset(pages + whole, 0, bytes - before - whole);
}

static bool are_huge_pages_allowed(void) {
    char modes[64] = "";
    int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
    bool allowed = read(file, modes, sizeof modes - 1) > 0 && !strstr(modes, "[never]");
    close(file);
    return allowed;
}

// Unlike the other advice, this one would overrule an administrator who has turned them off.
static void collapse(void *start, size_t bytes) {
    enum { ADVICE_COLLAPSE = 25 }; // from Linux 6.1; without it, khugepaged does the same slowly
    static _Atomic enum { UNKNOWN, ALLOWED, FORBIDDEN } mode;
    if (mode == UNKNOWN)
        mode = are_huge_pages_allowed() ? ALLOWED : FORBIDDEN;
    if (mode == ALLOWED)
        madvise(start, bytes, ADVICE_COLLAPSE);
}

const page_source kernel_pages = {
    open_space,       map,     map_at, pages_unmap, pages_remap, clear, pages_prefer_huge,
    pages_avoid_huge, collapse};
