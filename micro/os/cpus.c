#include "os/cpus.h"

#include <errno.h>
#include <hwloc.h>
#include <hwloc/glibc-sched.h>

#include "os/text.h"

static hwloc_bitmap_t before_pinning;

static void release(void *set) {
    hwloc_bitmap_free(set);
}

static hwloc_bitmap_t empty_set(void) {
    return arena_own(hwloc_bitmap_alloc(), release);
}

// The conversions need no topology, which would take long to discover.
static hwloc_bitmap_t allowed_now(void) {
    hwloc_bitmap_t allowed = empty_set();
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        hwloc_cpuset_from_glibc_sched_affinity(NULL, allowed, &mask, sizeof mask);
    return allowed;
}

static bool allow(hwloc_const_bitmap_t chosen) {
    cpu_set_t mask;
    hwloc_cpuset_to_glibc_sched_affinity(NULL, chosen, &mask, sizeof mask);
    return sched_setaffinity(0, sizeof mask, &mask) == 0;
}

status cpus_confine(const char *list, reason *why) {
    hwloc_bitmap_t chosen = empty_set(), allowed = allowed_now(), missing = empty_set();
    if (!g_regex_match_simple("^\\d{1,6}(-\\d{1,6})?(,\\d{1,6}(-\\d{1,6})?)*$", list, 0, 0) ||
        hwloc_bitmap_list_sscanf(chosen, list) != 0 || hwloc_bitmap_iszero(chosen))
        return FAIL(why, STATUS_BAD_INPUT, "--cpus takes a list such as 2,4-7, not '%s'", list);
    hwloc_bitmap_andnot(missing, chosen, allowed);
    if (!hwloc_bitmap_iszero(missing))
        return FAIL(why, STATUS_BAD_INPUT, "core %d is not among the %d that assay may use here",
                    hwloc_bitmap_first(missing), hwloc_bitmap_weight(allowed));
    return allow(chosen) ? STATUS_OK
                         : FAIL(why, STATUS_BAD_INPUT, "cannot choose cores: %s", strerror(errno));
}

size_t cpus_pin(size_t wanted, bool from_lowest) {
    hwloc_bitmap_t allowed = before_pinning = allowed_now(), chosen = empty_set();
    size_t count = MIN(wanted, (size_t)hwloc_bitmap_weight(allowed));
    int cpu = from_lowest ? -1 : MAX(sched_getcpu(), 0) - 1;
    for (size_t i = 0; i < count; i++) {
        cpu = hwloc_bitmap_next(allowed, cpu);
        cpu = cpu < 0 ? hwloc_bitmap_first(allowed) : cpu;
        hwloc_bitmap_set(chosen, (unsigned)cpu);
    }
    return allow(chosen) ? count : wanted;
}

void cpus_unpin(void) {
    allow(before_pinning);
}

size_t cpus_before_pinning(void) {
    return (size_t)hwloc_bitmap_weight(before_pinning ? before_pinning : allowed_now());
}
