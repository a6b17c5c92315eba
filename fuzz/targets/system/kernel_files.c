// Trees of control groups in both versions, and the lines of a file in /proc.
#include <math.h>
#include <stdio.h>

#include "base/system/cgroup.h"
#include "base/system/kernel_file.h"
#include "targets/system/scenes.h"

enum { DEPTH_MAX = 3 };

typedef struct {
    size_t free_bytes;
    double cpus;
} limits;

static void put_number(const char *folder, const char *file, size_t number, const char *instead) {
    char name[256];
    snprintf(name, sizeof name, "%s/%s", folder, file);
    if (instead)
        scratch_print(name, "%s\n", instead);
    else
        scratch_print(name, "%zu\n", number);
}

static size_t put_memory(const char *folder, bool is_old, rng *generator) {
    const size_t hard = rng_below(generator, 1 << 20), soft = rng_below(generator, 1 << 20),
                 used = rng_below(generator, 1 << 19), active = rng_below(generator, 1 << 17),
                 inactive = rng_below(generator, 1 << 17), none = 0x7ffffffffffff000;
    const bool has_hard = one_in(generator, 2), has_soft = one_in(generator, 3);
    char text[256];
    if (is_old)
        snprintf(text, sizeof text,
                 "active_file 7\nhierarchical_memory_limit %zu\ntotal_inactive_file %zu\n"
                 "total_active_file %zu",
                 has_soft ? soft : none, inactive, active);
    else
        snprintf(text, sizeof text, "active_file_x 7\ninactive_file %zu\nactive_file %zu", inactive,
                 active);
    put_number(folder, "memory.stat", 0, text);
    put_number(folder, is_old ? "memory.limit_in_bytes" : "memory.max", has_hard ? hard : none,
               has_hard || is_old ? NULL : "max");
    put_number(folder, "memory.high", soft, has_soft ? NULL : "max");
    put_number(folder, is_old ? "memory.usage_in_bytes" : "memory.current", used, NULL);
    const size_t limit = min_size(has_hard ? hard : SIZE_MAX, has_soft ? soft : SIZE_MAX);
    return limit == SIZE_MAX ? limit : excess_over(limit, excess_over(used, active + inactive));
}

static double put_cpu(const char *folder, bool is_old, rng *generator) {
    const size_t quota = 1 + rng_below(generator, 1 << 20),
                 period = 1 + rng_below(generator, 99999);
    const bool has_quota = one_in(generator, 2);
    char both[64];
    snprintf(both, sizeof both, "%zu %zu", quota, period);
    if (is_old) {
        put_number(folder, "cpu.cfs_quota_us", quota, has_quota ? NULL : "-1");
        put_number(folder, "cpu.cfs_period_us", period, NULL);
    } else {
        put_number(folder, "cpu.max", 0, has_quota ? both : "max 100000");
    }
    return has_quota ? (double)quota / (double)period : INFINITY;
}

void read_cgroups(rng *generator) {
    static const char *const groups[DEPTH_MAX + 1] = {"", "/jobs", "/jobs/one", "/jobs/one/step"};
    const bool is_old = one_in(generator, 2), is_listed = !one_in(generator, 8),
               is_mounted = !one_in(generator, 8);
    const uint32_t depth = rng_below(generator, DEPTH_MAX + 1),
                   hidden = rng_below(generator, depth + 1);
    const char *own = depth ? groups[depth] : "/", *root = hidden ? groups[hidden] : "/",
               *type = is_old ? "cgroup cgroup rw,cpuacct,cpu,memory" : "cgroup2 cgroup2 rw";
    trace("version %d, in %s, of which %s is mounted", 2 - is_old, own, root);
    scratch_print("proc/self/cgroup", "broken\n7:cpuset:/other\n%s%s\n%s",
                  !is_listed ? "3:pids:"
                  : is_old   ? "4:cpuacct,cpu,memory:"
                             : "0::",
                  own, is_old && is_listed ? "0::/other\n" : "");
    scratch_print("proc/self/mountinfo",
                  "22 1 8:1 / / rw - ext4 /dev/sda rw\n"
                  "23 22 0:1 / /decoy rw - cgroup cgroup rw,cpuset\n"
                  "24 22 0:2 /job /decoy rw - %s\n25 22 0:2 /else /decoy rw - %s\n"
                  "26 22 0:3 %s /mounted rw shared:9 - %s\n",
                  type, type, root, is_mounted ? type : "tmpfs none rw");
    // Nothing outside the mount counts.
    put_memory("decoy", is_old, generator);
    put_memory(".", is_old, generator);
    limits least = {SIZE_MAX, INFINITY};
    for (uint32_t level = hidden; level <= depth && is_listed && is_mounted; level++) {
        char folder[64];
        snprintf(folder, sizeof folder, "mounted%s", groups[level] + strlen(groups[hidden]));
        least.free_bytes = min_size(least.free_bytes, put_memory(folder, is_old, generator));
        least.cpus = fmin(least.cpus, put_cpu(folder, is_old, generator));
    }
    CHECK(cgroup_free_bytes(scratch_path(".").text) == least.free_bytes);
    CHECK(cgroup_cpus(scratch_path(".").text) == least.cpus);
}

void read_kernel_file(rng *generator) {
    static const char *const separators[] = {" ", ":", ": ", "\t: ", ":   \t"};
    static char text[3 * KERNEL_LINE_SIZE], value[KERNEL_LINE_SIZE];
    const size_t number = rng_next(generator) >> (12 + rng_below(generator, 52)),
                 filler = one_in(generator, 2) ? rng_below(generator, 2 * KERNEL_LINE_SIZE)
                                               : KERNEL_LINE_SIZE - 2 + rng_below(generator, 3);
    const bool is_there = !one_in(generator, 4), in_kib = one_in(generator, 2);
    char *end = (char *)memset(text, 'x', filler) + filler;
    end += sprintf(
        end, "\nmodel name : 1\nmodels 2\nmode: 3\n%s%s%zu%s%s", is_there ? "model" : "other",
        separators[rng_below(generator, COUNT_OF(separators))], number, in_kib ? " kB" : "",
        one_in(generator, 2) ? ""
        : is_there           ? "\nmodel: 4\n"
                             : "\n");
    const scratch_name path = scratch_put("file", text, (size_t)(end - text));
    CHECK(kernel_file_number(path.text, "model", 5) ==
          (is_there ? number * (in_kib ? 1024 : 1) : 5));
    kernel_file_field(value, path.text, "");
    CHECK(strlen(value) == min_size(filler, KERNEL_LINE_SIZE - 1) && !value[strspn(value, "x")]);
    kernel_file_field(value, scratch_path("absent").text, "model");
    CHECK(!value[0]);
}
