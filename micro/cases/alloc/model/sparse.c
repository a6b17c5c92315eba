#include "cases/alloc/model/sparse.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/system/imports.h"

enum { VAST_BYTES = 256 << 20, PIECE_PAGES = 64 };

// Gives false only if no page of the range is in memory, in swap or in a file.
static bool is_touched(int pagemap, const char *start, size_t bytes) {
    enum { FLAGS_SHIFT = 61 };
    uint64_t entries[PIECE_PAGES + 1];
    size_t first = (uintptr_t)start / page_size();
    size_t count = ((uintptr_t)start + bytes - 1) / page_size() - first + 1;
    if (pread(pagemap, entries, count * sizeof *entries, (off_t)(first * sizeof *entries)) !=
        (ssize_t)(count * sizeof *entries))
        return true;
    while (count > 0 && entries[count - 1] >> FLAGS_SHIFT == 0)
        count--;
    return count > 0;
}

// With no source, it writes zeros.
static void *write_sparsely(char *to, const char *from, size_t bytes) {
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    for (size_t at = 0, piece; at < bytes; at += piece) {
        piece = min_size(bytes - at, PIECE_PAGES * page_size());
        if (from && is_touched(pagemap, from + at, piece))
            memcpy(to + at, from + at, piece);
        // The last piece is always written, so that running off the end of a mapping still crashes.
        else if (at + piece == bytes || is_touched(pagemap, to + at, piece))
            memset(to + at, 0, piece);
    }
    if (pagemap >= 0)
        close(pagemap);
    return to;
}

static void *copy(void *to, const void *from, size_t bytes) {
    uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
    bool apart = distance >= bytes && -distance >= bytes;
    return bytes >= VAST_BYTES && apart ? write_sparsely(to, from, bytes)
                                        : memmove(to, from, bytes);
}

static void *fill(void *to, int value, size_t bytes) {
    return bytes >= VAST_BYTES && value == 0 ? write_sparsely(to, NULL, bytes)
                                             : memset(to, value, bytes);
}

void sparse_take_over(void) {
    static const redirection list[] = {{"memcpy", copy}, {"memmove", copy}, {"memset", fill}};
    imports_redirect(list, COUNT_OF(list));
}
