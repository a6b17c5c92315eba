#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"

size_t page_size(void) {
    return (size_t)getpagesize();
}

static size_t whole_pages(size_t bytes) {
    return align_up(max_size(bytes, 1), page_size());
}

void *pages_map(size_t bytes, size_t alignment) {
    if (bytes > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2)
        return NULL;
    bytes = whole_pages(bytes);
    alignment = max_size(alignment, page_size());
    size_t slack = alignment - page_size();
    char *raw =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (raw == MAP_FAILED)
        return NULL;
    size_t before = align_up((uintptr_t)raw, alignment) - (uintptr_t)raw;
    if (before)
        munmap(raw, before);
    if (slack > before)
        munmap(raw + before + bytes, slack - before);
    return raw + before;
}

bool pages_map_at(void *start, size_t bytes) {
    void *mapped = mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped != start && mapped != MAP_FAILED)
        munmap(mapped, bytes);
    return mapped == start;
}

void *pages_map_huge(size_t bytes) {
    void *start = pages_map(bytes, HUGE_PAGE_BYTES);
    if (start)
        pages_prefer_huge(start, bytes);
    return start;
}

void pages_unmap(void *start, size_t bytes) {
    if (start)
        munmap(start, whole_pages(bytes));
}

void pages_prefer_huge(void *start, size_t bytes) {
    madvise(start, whole_pages(bytes), MADV_HUGEPAGE);
}

void pages_avoid_huge(void *start, size_t bytes) {
    madvise(start, whole_pages(bytes), MADV_NOHUGEPAGE);
}

bool pages_purge(void *start, size_t bytes) {
    return madvise(start, whole_pages(bytes), MADV_DONTNEED) == 0;
}

void *pages_remap(void *start, size_t bytes, size_t new_bytes) {
    void *moved = mremap(start, whole_pages(bytes), whole_pages(new_bytes), MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}
