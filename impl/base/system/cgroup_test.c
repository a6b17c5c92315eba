#include "base/system/cgroup.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/testing.h"

static char root[] = "/tmp/assay-cgroup.XXXXXX";

// NOLINTBEGIN(cert-env33-c): a shell makes a tree of small files in the fewest words

static void make_root(void) {
    cr_assert(mkdtemp(root) && setenv("ROOT", root, 1) == 0);
}

static void remove_root(void) {
    (void)!system("rm -rf \"$ROOT\"");
}

static void put(const char *path, const char *text) {
    cr_assert(setenv("FILE", path, 1) == 0 && setenv("TEXT", text, 1) == 0);
    cr_assert_eq(system("mkdir -p \"$ROOT/${FILE%/*}\" && echo \"$TEXT\" >\"$ROOT/$FILE\""), 0);
}

// NOLINTEND(cert-env33-c)

TestSuite(cgroup, .init = make_root, .fini = remove_root);

Test(cgroup, with_no_files_there_is_no_limit) {
    cr_assert(cgroup_free_bytes(root) == SIZE_MAX && isinf(cgroup_cpus(root)));
}

Test(cgroup, version_2_takes_the_tightest_of_the_nested_groups) {
    put("proc/self/cgroup", "0::/jobs/one/step");
    put("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda rw\n"
                               "30 22 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw");
    put("sys/fs/cgroup/jobs/one/step/memory.max", "max");
    put("sys/fs/cgroup/jobs/one/step/cpu.max", "max 100000");
    put("sys/fs/cgroup/jobs/one/memory.max", "9000");
    put("sys/fs/cgroup/jobs/one/cpu.max", "150000 100000");
    put("sys/fs/cgroup/jobs/memory.max", "10000");
    put("sys/fs/cgroup/jobs/memory.current", "8000");
    put("sys/fs/cgroup/jobs/memory.stat", "anon 1\nfile 9\ninactive_file 3000\nactive_file 1000");
    cr_assert_eq(cgroup_free_bytes(root), 6000);
    cr_assert_eq(cgroup_cpus(root), 1.5);
    put("sys/fs/cgroup/jobs/one/step/memory.high", "500");
    cr_assert_eq(cgroup_free_bytes(root), 500);
}

Test(cgroup, version_1_is_found_beside_version_2_and_inside_a_container) {
    put("proc/self/cgroup",
        "5:cpuset:/\n4:memory:/docker/abc/inner\n3:cpu,cpuacct:/docker/abc\n0::/");
    put("proc/self/mountinfo", "30 22 0:26 / /unified rw - cgroup2 cgroup2 rw\n"
                               "31 22 0:27 / /set rw - cgroup cgroup rw,cpuset\n"
                               "32 22 0:28 /docker/ab /wrong rw - cgroup cgroup rw,memory\n"
                               "33 22 0:28 /docker/abc /mem rw - cgroup cgroup rw,memory\n"
                               "34 22 0:29 /docker/abc /cpu rw - cgroup cgroup rw,cpu,cpuacct");
    put("mem/inner/memory.limit_in_bytes", "9223372036854771712");
    put("cpu/cpu.cfs_quota_us", "-1");
    put("cpu/cpu.cfs_period_us", "100000");
    cr_assert(cgroup_free_bytes(root) == SIZE_MAX && isinf(cgroup_cpus(root)));
    put("mem/memory.limit_in_bytes", "4000");
    put("mem/memory.usage_in_bytes", "3000");
    put("mem/memory.stat", "inactive_file 1\ntotal_inactive_file 500");
    put("cpu/cpu.cfs_quota_us", "50000");
    cr_assert_eq(cgroup_free_bytes(root), 1500);
    cr_assert_eq(cgroup_cpus(root), 0.5);
}
