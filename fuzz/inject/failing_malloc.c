#include "inject/failing_malloc.h"

#include <stdatomic.h>
#include <sys/mman.h>

static atomic_size_t calls, malloced;
static size_t failing_call;
static bool counting;

void failure_plan(size_t failing) {
    calls = 0;
    failing_call = failing;
    if (failing > 0)
        trace("allocation %zu fails", failing);
}

void failing_malloc_begin(void) {
    counting = failing_call > 0;
}

bool failing_malloc_end(status outcome, const reason *why) {
    counting = false;
    if (outcome == STATUS_NO_MEMORY && failing_call > 0 && calls >= failing_call)
        trace("refused: %s", why->text);
    else
        expect(outcome, why);
    return outcome == STATUS_OK;
}

bool failure_strikes(void) {
    return counting && ++calls == failing_call;
}

bool failure_struck(void) {
    return failing_call > 0 && calls >= failing_call;
}

size_t malloced_bytes(void) {
    return malloced;
}

// NOLINTBEGIN(*-reserved-*): the linker's names

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__real_mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset);

void *__wrap_malloc(size_t size) {
    atomic_fetch_add_explicit(&malloced, size, memory_order_relaxed);
    return failure_strikes() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return failure_strikes() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
    return failure_strikes() ? NULL : __real_realloc(block, size);
}

void *__wrap_mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset) {
    return failure_strikes() ? MAP_FAILED
                             : __real_mmap(start, bytes, protection, flags, file, offset);
}

// NOLINTEND(*-reserved-*)
