#include "engine/holdings.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/numbers.h"

static atomic_size_t mapped_bytes;

#if HAVE_ASAN
#include <sanitizer/allocator_interface.h>

static size_t whole_pages(size_t bytes) {
    return align_up(bytes, (size_t)getpagesize());
}

// These two are hidden, so they take only this program's calls. A fixed mapping replaces another.
void *mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset) {
    void *mapped = mmap64(start, bytes, protection, flags, file, offset);
    if (mapped != MAP_FAILED && !(flags & MAP_FIXED))
        mapped_bytes += whole_pages(bytes);
    return mapped;
}

int munmap(void *start, size_t bytes) {
    const int outcome = (int)syscall(SYS_munmap, start, bytes);
    if (outcome == 0)
        mapped_bytes -= whole_pages(bytes);
    return outcome;
}
#else
#define __sanitizer_get_current_allocated_bytes() 0 // NOLINT(*-reserved-*)
#endif

// New ones take the lowest numbers that are free, and one call tells which of those are open.
static size_t count_descriptors(void) {
    struct pollfd lowest[32];
    size_t open = 0;
    for (size_t i = 0; i < COUNT_OF(lowest); i++)
        lowest[i] = (struct pollfd){(int)i};
    poll(lowest, COUNT_OF(lowest), 0);
    for (size_t i = 0; i < COUNT_OF(lowest); i++)
        open += !(lowest[i].revents & POLLNVAL);
    return open;
}

holdings holdings_now(void) {
    return (holdings){__sanitizer_get_current_allocated_bytes(), mapped_bytes,
                      HAVE_ASAN ? count_descriptors() : 0};
}
