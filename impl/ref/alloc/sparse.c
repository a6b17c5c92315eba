#include "ref/alloc/sparse.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/system/imports.h"

enum { SPARSE_BYTES_MIN = 12 << 10, VAST_BYTES = 16 << 20, PIECE_PAGES = 256 };

typedef struct {
    size_t skew; // of the range in its first page
    uint8_t is_resident[PIECE_PAGES + 1];
} residency;

// A range with a hole counts as resident, so that using it still crashes.
static void survey(residency *pages, const char *start, size_t bytes) {
    pages->skew = (uintptr_t)start % page_size();
    if (mincore((void *)(start - pages->skew), pages->skew + bytes, pages->is_resident) != 0)
        memset(pages->is_resident, 1, sizeof pages->is_resident);
}

static bool is_touched(const residency *pages, size_t from, size_t to) {
    return (pages->is_resident[(pages->skew + from) / page_size()] |
            pages->is_resident[(pages->skew + to - 1) / page_size()]) &
           1;
}

// With no source, it writes zeros.
static void write_piece(char *to, const char *from, size_t bytes) {
    residency target, source;
    survey(&target, to, bytes);
    if (from)
        survey(&source, from, bytes);
    for (size_t at = 0, end; at < bytes; at = end) {
        end = min_size(bytes, align_up(target.skew + at + 1, page_size()) - target.skew);
        if (from && is_touched(&source, at, end))
            memcpy(to + at, from + at, end - at);
        else if (is_touched(&target, at, end))
            memset(to + at, 0, end - at);
    }
}

static void *write_sparsely(char *to, const char *from, size_t bytes) {
    // The ends are always used, so that a block whose pages are protected still crashes.
    to[0] = *(from ? from : "");
    to[bytes - 1] = *(from ? from + bytes - 1 : "");
    for (size_t at = 0, piece = PIECE_PAGES * page_size(); at < bytes; at += piece)
        write_piece(to + at, from ? from + at : NULL, min_size(bytes - at, piece));
    return to;
}

void *sparse_fill(void *to, int value, size_t bytes) {
    return bytes >= SPARSE_BYTES_MIN && value == 0 ? write_sparsely(to, NULL, bytes)
                                                   : memset(to, value, bytes);
}

void *sparse_copy(void *to, const void *from, size_t bytes) {
    const uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    const bool are_apart = distance >= bytes && -distance >= bytes;
    return bytes >= SPARSE_BYTES_MIN && are_apart ? write_sparsely(to, from, bytes)
                                                  : memmove(to, from, bytes);
}

static void *fill_if_vast(void *to, int value, size_t bytes) {
    return (bytes >= VAST_BYTES ? sparse_fill : memset)(to, value, bytes);
}

static void *copy_if_vast(void *to, const void *from, size_t bytes) {
    return (bytes >= VAST_BYTES ? sparse_copy : memmove)(to, from, bytes);
}

void sparse_take_over(void) {
    static const redirection list[] = {
        {"memcpy", copy_if_vast}, {"memmove", copy_if_vast}, {"memset", fill_if_vast}};
    imports_redirect(list, COUNT_OF(list));
}
