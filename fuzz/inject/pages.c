#include "inject/pages.h"

#include <string.h>
#include <sys/mman.h>

#include "alloc/pool/map.h"
#include "base/check.h"

enum { RANGES_MAX = 1024, BELOW = 24 << 20, REGION = 1 << 30 };

typedef struct {
    char *start, *end;
    bool holds_blocks;
} range;

// Mappings go in the first region, unless they ask for a place in the open space. Each begins just
// below the end of an area, so that an input can cross it.
static struct {
    char *region, *next, *space;
    range live[RANGES_MAX];
    size_t count, refusals;
    unsigned failing;
    bool exhausted;
} pages;

static char *open_region(uintptr_t area_end) {
    char *start = (char *)(area_end - BELOW);
    CHECK(mprotect(start, REGION, PROT_READ | PROT_WRITE) == 0);
    pages_avoid_huge(start, REGION);
    return start;
}

__attribute__((constructor)) static void reserve_regions(void) {
    const size_t gib = AREA_BYTES;
    void *reserved =
        mmap(NULL, 5 * gib, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(reserved != MAP_FAILED);
    uintptr_t boundary = align_up((uintptr_t)reserved + BELOW, gib);
    pages.next = pages.region = open_region(boundary);
    pages.space = open_region(boundary + 2 * gib);
}

static char *open_space(const void *pool) {
    (void)pool;
    return pages.space;
}

// Half of the ranges are left for those that are split in two.
static bool is_granted(bool fits) {
    bool granted = !(pages.failing & 1) && !pages.exhausted && fits && pages.count < RANGES_MAX / 2;
    pages.failing >>= 1;
    pages.refusals += !granted;
    return granted;
}

// Its addresses are never used twice in one input, so a stale pointer reads zeros.
static void *map(size_t bytes, size_t alignment) {
    uintptr_t start = align_up((uintptr_t)pages.next, max_size(alignment, 1));
    if (!is_granted(bytes <= REGION && alignment <= REGION &&
                    start + bytes <= (uintptr_t)pages.region + REGION))
        return NULL;
    pages.next = (char *)start + align_up(bytes, page_size());
    pages.live[pages.count++] = (range){(char *)start, pages.next, alignment != 0};
    return (void *)start;
}

static size_t mapped_bytes(const char *start, size_t bytes) {
    size_t mapped = 0;
    for (const range *one = pages.live; one < pages.live + pages.count; one++)
        mapped += excess_over(min_size((uintptr_t)one->end, (uintptr_t)start + bytes),
                              max_size((uintptr_t)one->start, (uintptr_t)start));
    return mapped;
}

static bool map_at(void *place, size_t bytes) {
    char *start = place;
    if (!is_granted(start >= pages.space && start + bytes <= pages.space + REGION))
        return false;
    CHECK(mapped_bytes(start, bytes) == 0);
    pages.live[pages.count++] = (range){start, start + bytes, true};
    return true;
}

static void expect_mapped(void *start, size_t bytes) {
    CHECK(mapped_bytes(start, bytes) == bytes);
}

// The next input will use much the same pages, and writing zeros to a few costs far less than
// their faults would. ASan would object to that, where slab has poisoned them.
static void wipe(char *start, size_t bytes) {
    enum { PAGES_MAX = 4096, KEPT_MAX = 192 };
    uint8_t is_resident[PAGES_MAX];
    const size_t page = page_size(), count = bytes / page;
    size_t resident = SIZE_MAX;
    if (!HAVE_ASAN && count <= PAGES_MAX && bytes % page == 0 &&
        mincore(start, bytes, is_resident) == 0) {
        resident = 0;
        for (size_t i = 0; i < count; i++)
            resident += is_resident[i] & 1;
    }
    if (resident > KEPT_MAX) {
        kernel_pages.clear(start, bytes);
        return;
    }
    for (const uint8_t *next = is_resident; resident > 0; resident--, next++) {
        while (!(*next & 1))
            next++;
        memset(start + (size_t)(next - is_resident) * page, 0, page);
    }
}

static void clear(void *start, size_t bytes) {
    expect_mapped(start, bytes);
    wipe(start, bytes);
}

static void unmap(void *place, size_t bytes) {
    char *start = place, *end = start + bytes;
    clear(start, bytes);
    for (size_t i = pages.count; i-- > 0;) {
        range cut = pages.live[i];
        if (cut.end <= start || cut.start >= end)
            continue;
        pages.live[i] = pages.live[--pages.count];
        CHECK(pages.count + 2 <= RANGES_MAX);
        if (cut.start < start)
            pages.live[pages.count++] = (range){cut.start, start, cut.holds_blocks};
        if (cut.end > end)
            pages.live[pages.count++] = (range){end, cut.end, cut.holds_blocks};
    }
}

// Always moves, and to a mere page's alignment, which is the harder case.
static void *remap(void *start, size_t bytes, size_t new_bytes) {
    void *moved = map(new_bytes, page_size());
    if (!moved)
        return NULL;
    size_t kept = min_size(bytes, new_bytes);
    // Moving the pages spares touching them all.
    if (mremap(start, kept, kept, MREMAP_MAYMOVE | MREMAP_FIXED, moved) != moved)
        memcpy(moved, start, kept);
    CHECK(mmap(start, kept, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == start);
    pages_avoid_huge(start, kept);
    unmap(start, bytes);
    return moved;
}

// Its range may have been unmapped meanwhile.
static void collapse(void *start, size_t bytes) {
    CHECK((uintptr_t)start % HUGE_PAGE_BYTES == 0 && bytes == HUGE_PAGE_BYTES);
}

const page_source fuzz_pages = {open_space, map,           map_at,        unmap,   remap,
                                clear,      expect_mapped, expect_mapped, collapse};

void fuzz_pages_reset(void) {
    enum { RESETS_A_PURGE = 512 };
    static size_t resets;
    if (HAVE_ASAN || ++resets % RESETS_A_PURGE == 0) {
        pages_purge(pages.region, REGION);
        pages_purge(pages.space, REGION);
    } else {
        for (const range *one = pages.live; one < pages.live + pages.count; one++)
            wipe(one->start, (size_t)(one->end - one->start));
    }
    pages.next = pages.region;
    pages.count = pages.refusals = pages.failing = 0;
    pages.exhausted = false;
}

void fuzz_pages_fail(unsigned pattern) {
    pages.failing = pattern;
}

void fuzz_pages_exhaust(void) {
    pages.exhausted = true;
}

size_t fuzz_pages_refusals(void) {
    return pages.refusals;
}

void fuzz_pages_expect_only_bookkeeping(void) {
    for (size_t i = 0; i < pages.count; i++)
        CHECK(!pages.live[i].holds_blocks && "memory is given back once every block is freed");
}
