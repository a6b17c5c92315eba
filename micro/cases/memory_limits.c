#include "cases/memory_limits.h"

#include <stdio.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/system/kernel_file.h"
#include "ref/alloc/contract.h"
#include "ref/alloc/growth.h"

// An allocator asks the kernel for more than it was asked for.
static const size_t ALLOCATOR_SLACK = 64 << 20;

static size_t own_limit(void) {
    struct rlimit addresses = {RLIM_INFINITY}, data = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    return min_size(addresses.rlim_cur, data.rlim_cur);
}

#define UNDER_A_LIMIT "%s, under the limit of %s"

void require_memory(assay_job *job, size_t shared, size_t each) {
    size_t workers = assay_workers(job);
    assay_expect_memory(job, shared + workers * each);
    // What is free counts the limits of `ulimit` too, which each worker has to itself.
    bool limited = process_bytes(false) + shared + workers * each > own_limit();
    workers = limited ? 1 : workers;
    char purpose[64] = "this case";
    if (workers > 1)
        snprintf(purpose, sizeof purpose, "this case, with %zu variants at once,", workers);
    reason why;
    if (memory_check(shared + workers * each, purpose, &why) == STATUS_OK)
        return;
    if (limited && memory_refusing_limit())
        assay_skip(job, UNDER_A_LIMIT, why.text, memory_refusing_limit());
    assay_skip(job, "%s", why.text);
}

bool memory_is_limited(reason *excuse, size_t bytes, const char *what) {
    enum { MAPPINGS_SLACK = 16 };
    const char *limit = memory_refusing_limit();
    if (!limit && mapping_count() + MAPPINGS_SLACK >
                      kernel_file_number("/proc/sys/vm/max_map_count", "", SIZE_MAX))
        limit = "vm.max_map_count";
    if (limit) {
        reason_set(excuse, UNDER_A_LIMIT, what, limit);
        return true;
    }
    bytes = min_size(bytes, PTRDIFF_MAX) + ALLOCATOR_SLACK;
    void *trial = pages_map(bytes, 0);
    pages_unmap(trial, bytes);
    reason_set(excuse, "%s, and the kernel itself refuses to map %zu MiB more", what, bytes >> 20);
    return !trial;
}

void skip_if_memory_is_limited(assay_job *job, size_t bytes, const char *what) {
    reason excuse;
    if (memory_is_limited(&excuse, bytes, what))
        assay_skip(job, "%s", excuse.text);
}
