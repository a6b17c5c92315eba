#include "cases/memory_limits.h"

#include <stdio.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "ref/alloc/contract.h"

// An allocator asks the kernel for more than it was asked for.
static const size_t ALLOCATOR_SLACK = 64 << 20;

static size_t own_limit(void) {
    struct rlimit addresses = {RLIM_INFINITY}, data = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    return min_size(addresses.rlim_cur, data.rlim_cur);
}

static void skip_under_a_limit(assay_job *job, const char *what) {
    const char *limit = memory_refusing_limit();
    if (limit)
        assay_skip(job, "%s, under the limit of %s", what, limit);
}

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
    if (limited)
        skip_under_a_limit(job, why.text);
    assay_skip(job, "%s", why.text);
}

void skip_if_memory_is_limited(assay_job *job, size_t bytes, const char *what) {
    skip_under_a_limit(job, what);
    bytes = min_size(bytes, PTRDIFF_MAX) + ALLOCATOR_SLACK;
    void *trial = pages_map(bytes, 0);
    if (!trial)
        assay_skip(job, "%s, and the kernel itself refuses to map %zu MiB more", what, bytes >> 20);
    pages_unmap(trial, bytes);
}
