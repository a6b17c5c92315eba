#include "inject/pages.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/pages.h"

enum { MAPPINGS_MAX = 1024 };
// The region straddles a 4 GiB boundary, so that slab's map needs a second leaf.
static const size_t BOUNDARY = (size_t)1 << 32, BELOW = (size_t)24 << 20, REGION = (size_t)1 << 30;

typedef struct {
    char *start;
    size_t bytes;
    bool holds_blocks;
} mapping;

static struct {
    char *region, *next;
    mapping live[MAPPINGS_MAX];
    size_t count, refusals;
    unsigned failing;
    bool exhausted;
} pages;

__attribute__((constructor)) static void reserve_region(void) {
    char *reserved = mmap(NULL, BOUNDARY + BELOW + REGION, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(reserved != MAP_FAILED);
    pages.next = pages.region =
        reserved + (align_up((uintptr_t)reserved + BELOW, BOUNDARY) - BELOW - (uintptr_t)reserved);
    CHECK(mprotect(pages.region, REGION, PROT_READ | PROT_WRITE) == 0);
    madvise(pages.region, REGION, MADV_NOHUGEPAGE);
}

// Addresses are never used twice in one input, so a stale pointer reads zeros.
static void *map(size_t bytes, size_t alignment) {
    bool refused = pages.failing & 1 || pages.exhausted;
    pages.failing >>= 1;
    size_t used = (size_t)(pages.next - pages.region);
    if (!refused && pages.count < MAPPINGS_MAX && bytes <= REGION && alignment <= REGION) {
        size_t skip =
            align_up((uintptr_t)pages.next, max_size(alignment, 1)) - (uintptr_t)pages.next;
        size_t whole = align_up(bytes, page_size());
        if (used + skip + whole <= REGION) {
            pages.next += skip + whole;
            pages.live[pages.count++] = (mapping){pages.next - whole, bytes, alignment != 0};
            return pages.next - whole;
        }
    }
    pages.refusals++;
    return NULL;
}

static mapping *holder_of(const char *start, size_t bytes) {
    for (mapping *one = pages.live; one < pages.live + pages.count; one++)
        if (start >= one->start && start + bytes <= one->start + one->bytes)
            return one;
    check_failed(__FILE__, __func__, "the range is mapped");
}

static void purge(void *start, size_t bytes) {
    holder_of(start, bytes);
    pages_purge(start, bytes);
}

static void unmap(void *start, size_t bytes) {
    mapping *gone = holder_of(start, bytes);
    CHECK(gone->bytes == bytes);
    pages_purge(start, bytes);
    *gone = pages.live[--pages.count];
}

// Always moves, which is the harder case.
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
    madvise(start, kept, MADV_NOHUGEPAGE);
    unmap(start, bytes);
    return moved;
}

static void prefer_huge(void *start, size_t bytes) {
    holder_of(start, bytes);
}

const page_source fuzz_pages = {map, unmap, remap, purge, prefer_huge};

void fuzz_pages_reset(void) {
    pages_purge(pages.region, (size_t)(pages.next - pages.region));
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
