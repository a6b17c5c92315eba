#include "cases/shortage.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "ref/contract.h"

// An allocator asks the kernel for more than it was asked for.
static const size_t ALLOCATOR_SLACK = 64 << 20;

static size_t limit_on(int resource) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static bool overcommit_is_strict(void) {
    char mode = '0';
    int file = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
    bool strict = file >= 0 && read(file, &mode, 1) == 1 && mode == '2';
    if (file >= 0)
        close(file);
    return strict;
}

static void skip_under_a_limit(assay_job *job, const char *what) {
    size_t addresses = limit_on(RLIMIT_AS), data = limit_on(RLIMIT_DATA);
    if (min_size(addresses, data) != RLIM_INFINITY)
        assay_skip(job, "%s, under a limit of %zu MiB from `ulimit -%c`", what,
                   min_size(addresses, data) >> 20, addresses <= data ? 'v' : 'd');
    if (overcommit_is_strict())
        assay_skip(job, "%s, under strict overcommit (vm.overcommit_memory=2)", what);
}

void require_memory(assay_job *job, size_t shared, size_t each) {
    size_t workers = assay_workers(job);
    // What is free counts the limit on addresses too, which each worker has to itself.
    bool limited = process_bytes(false) + shared + workers * each > limit_on(RLIMIT_AS);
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
