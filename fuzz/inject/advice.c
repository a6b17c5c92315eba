#include "inject/advice.h"

#include <stdint.h>
#include <sys/mman.h>

enum { REMEMBERED = 1 << 14 };

static struct {
    uintptr_t start, bytes;
    page_advice given;
} notes[REMEMBERED];
static size_t count;

static void note(const void *start, size_t bytes, page_advice given) {
    notes[count++ % REMEMBERED] = (__typeof__(*notes)){(uintptr_t)start, bytes, given};
}

page_advice advice_for(const void *address) {
    for (size_t i = count; i-- > 0 && count - i <= REMEMBERED;)
        if ((uintptr_t)address - notes[i % REMEMBERED].start < notes[i % REMEMBERED].bytes)
            return notes[i % REMEMBERED].given;
    return ADVISED_NOTHING;
}

void advice_forget(void) {
    count = 0;
}

// NOLINTBEGIN(*-reserved-*): the linker's names

int __real_madvise(void *start, size_t bytes, int advice);
int __real_munmap(void *start, size_t bytes);

// The kernel still judges the range.
int __wrap_madvise(void *start, size_t bytes, int advice) {
    if (advice != MADV_HUGEPAGE && advice != MADV_NOHUGEPAGE)
        return __real_madvise(start, bytes, advice);
    if (__real_madvise(start, bytes, MADV_NORMAL) != 0)
        return -1;
    note(start, bytes, advice == MADV_HUGEPAGE ? ADVISED_HUGE : ADVISED_SMALL);
    return 0;
}

int __wrap_munmap(void *start, size_t bytes) {
    note(start, bytes, ADVISED_NOTHING);
    return __real_munmap(start, bytes);
}

// NOLINTEND(*-reserved-*)
