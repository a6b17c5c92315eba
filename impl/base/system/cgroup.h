// The limits of this process's control group and of those above it, in version 1 or 2. Nothing here
// calls malloc. `root` goes before /proc and /sys, and is "" but in tests.
#pragma once

#include <stddef.h>

// SIZE_MAX if there is no limit. File cache gives way, so it counts as free.
size_t cgroup_free_bytes(const char *root);

// How many CPUs' worth of time the quota allows, or infinity.
double cgroup_cpus(const char *root);
