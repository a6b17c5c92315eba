#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/poison.h"

enum { KIB = 1 << 10, MIB = 1 << 20, CACHE_LINE = 64 };
// Reading the kernel's figures costs more than mapping this much.
static const size_t CHECKED_FROM = (size_t)32 * MIB;

// The number after `key` on the first line that starts with it.
static size_t figure_in(const char *path, const char *key, size_t unit, size_t otherwise) {
    FILE *file = fopen(path, "re");
    if (!file)
        return otherwise;
    char line[256], *end;
    size_t figure = otherwise, length = strlen(key);
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, key, length) != 0)
            continue;
        size_t number = strtoull(line + length, &end, 10);
        figure = end == line + length ? otherwise : number * unit;
        break;
    }
    fclose(file);
    return figure;
}

static size_t left_of(size_t limit, size_t used) {
    return limit > used ? limit - used : 0;
}

size_t memory_free_bytes(void) {
    size_t machine = figure_in("/proc/meminfo", "MemAvailable:", KIB, SIZE_MAX);
    // A container's file cache gives way, so only its anonymous memory counts as used.
    size_t container = left_of(figure_in("/sys/fs/cgroup/memory.max", "", 1, SIZE_MAX),
                               figure_in("/sys/fs/cgroup/memory.stat", "anon ", 1, 0));
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    return min_size(min_size(machine, container),
                    left_of(space.rlim_cur, figure_in("/proc/self/status", "VmSize:", KIB, 0)));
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

void *memory_keep(memory_block *block, const void *owner, size_t size) {
    void *copy = memory_take(block, 1, size);
    return copy ? memcpy(copy, owner, size) : NULL;
}

status memory_open(memory_block *block, const char *purpose, reason *why) {
    size_t bytes = block->used;
    if (memory_check(bytes, purpose, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *block = (memory_block){bytes < HUGE_PAGE_BYTES ? pages_map(bytes, 0) : pages_map_huge(bytes),
                            0, bytes};
    return block->start ? STATUS_OK : refuse(bytes, purpose, why);
}

void memory_close(memory_block block) {
    if (block.start)
        unpoison(block.start, block.bytes);
    pages_unmap(block.start, block.bytes);
}
