#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/poison.h"
#include "base/system/cgroup.h"
#include "base/system/kernel_file.h"

enum { MIB = 1 << 20, CACHE_LINE = 64 };
// Reading the kernel's figures costs more than mapping this much.
static const size_t CHECKED_FROM = (size_t)32 * MIB;

static size_t left_under(unsigned resource, const char *used) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return SIZE_MAX;
    return excess_over(limit.rlim_cur, kernel_file_number("/proc/self/status", used, 0));
}

static size_t left_to_commit(void) {
    enum { STRICT = 2 };
    if (kernel_file_number("/proc/sys/vm/overcommit_memory", "", 0) != STRICT)
        return SIZE_MAX;
    return excess_over(kernel_file_number("/proc/meminfo", "CommitLimit", 0),
                       kernel_file_number("/proc/meminfo", "Committed_AS", 0));
}

size_t memory_free_bytes(void) {
    size_t bounds[] = {kernel_file_number("/proc/meminfo", "MemAvailable", SIZE_MAX),
                       cgroup_free_bytes(""), left_under(RLIMIT_AS, "VmSize"),
                       left_under(RLIMIT_DATA, "VmData"), left_to_commit()};
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(bounds); i++)
        least = min_size(least, bounds[i]);
    return least;
}

const char *memory_refusing_limit(void) {
    return left_under(RLIMIT_AS, "VmSize") != SIZE_MAX     ? "`ulimit -v`"
           : left_under(RLIMIT_DATA, "VmData") != SIZE_MAX ? "`ulimit -d`"
           : left_to_commit() != SIZE_MAX                  ? "vm.overcommit_memory=2"
                                                           : NULL;
}

static status refuse(size_t bytes, const char *purpose, reason *why) {
    return FAIL(why, STATUS_NO_MEMORY, "%s needs %zu MiB of host memory, and %zu MiB are free",
                purpose, divide_up(bytes, MIB), memory_free_bytes() / MIB);
}

status memory_check(size_t bytes, const char *purpose, reason *why) {
    return bytes < CHECKED_FROM || bytes <= memory_free_bytes() ? STATUS_OK
                                                                : refuse(bytes, purpose, why);
}

status memory_allocate(void **start, size_t bytes, const char *purpose, reason *why) {
    *start = memory_check(bytes, purpose, why) == STATUS_OK ? calloc(max_size(bytes, 1), 1) : NULL;
    return *start ? STATUS_OK : refuse(bytes, purpose, why);
}

void *memory_take(memory_block *block, size_t count, size_t size) {
    size_t offset = block->used;
    block->used += align_up(count * size, CACHE_LINE) + (HAVE_ASAN ? CACHE_LINE : 0);
    if (!block->start)
        return NULL;
    poison(block->start + offset + count * size, block->used - offset - count * size);
    return block->start + offset;
}

void *memory_take_copy(memory_block *block, const void *owner, size_t size) {
    void *copy = memory_take(block, 1, size);
    return copy ? memcpy(copy, owner, size) : NULL;
}

status memory_open(memory_block *block, const char *purpose, reason *why) {
    size_t bytes = block->used;
    if (memory_check(bytes, purpose, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *block = (memory_block){bytes < HUGE_PAGE_BYTES ? pages_map(bytes, 0) : pages_map_huge(bytes),
                            0, bytes};
    if (!block->start)
        return refuse(bytes, purpose, why);
    poison(block->start + bytes, align_up(bytes, page_size()) - bytes);
    return STATUS_OK;
}

void memory_close(memory_block block) {
    if (block.start)
        unpoison(block.start, align_up(block.bytes, page_size()));
    pages_unmap(block.start, block.bytes);
}
