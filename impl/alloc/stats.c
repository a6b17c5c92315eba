#include "alloc/stats.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "alloc/classes.h"

#if SLAB_STATS

static atomic_size_t counts[CLASS_COUNT][STAT_KINDS];
static int report_to;

void stats_record(slab_stat kind, size_t size_class, size_t amount) {
    atomic_fetch_add_explicit(&counts[size_class][kind], amount, memory_order_relaxed);
}

// Many programs close stderr on their way out.
__attribute__((constructor)) static void keep_stderr(void) {
    report_to = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 100);
}

__attribute__((destructor)) static void print_counts(void) {
    dprintf(report_to, "slab: %6s %10s %10s %12s %10s %12s %8s\n", "size", "refills", "direct",
            "taken", "overflows", "drained", "slabs");
    for (unsigned c = 1; c < CLASS_COUNT; c++) {
        const atomic_size_t *row = counts[c];
        if (row[STAT_REFILLS] != 0)
            dprintf(report_to, "slab: %6zu %10zu %10zu %12zu %10zu %12zu %8zu\n", class_size(c),
                    row[STAT_REFILLS], row[STAT_DIRECT], row[STAT_TAKEN], row[STAT_OVERFLOWS],
                    row[STAT_DRAINED], row[STAT_SLABS]);
    }
    dprintf(report_to, "slab: %zu drains, %zu mappings\n", counts[0][STAT_DRAINS],
            counts[0][STAT_MAPPINGS]);
}

#endif
