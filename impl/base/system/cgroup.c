#include "base/system/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/system/kernel_file.h"

typedef struct {
    const char *root, *controller;
    bool version_1;
    char group[PATH_MAX];  // within its hierarchy
    char folder[PATH_MAX]; // where that is mounted
    size_t mount_length;   // of the folder's start, above which nothing can be seen
} cgroup;

static bool lists(char *list, const char *word) {
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, word) == 0)
            return true;
    return false;
}

// A line is "ID:CONTROLLERS:PATH". Version 2's has no controllers, and has those that none lists.
static bool take_group(char *line, void *context) {
    cgroup *own = context;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line)
        return false;
    bool unified = !*controllers;
    own->version_1 = lists(controllers, own->controller);
    if (unified || own->version_1)
        snprintf(own->group, sizeof own->group, "%s", line);
    return own->version_1;
}

// A line is "ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS". In a container, ROOT is
// the container's own group.
static bool take_mount(char *line, void *context) {
    cgroup *own = context;
    char *tail = strstr(line, own->version_1 ? " - cgroup " : " - cgroup2 "), *fields[5];
    if (!tail || (own->version_1 && !lists(strrchr(tail, ' ') + 1, own->controller)))
        return false;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!(fields[i] = strsep(&line, " ")))
            return false;
    size_t hidden = strcmp(fields[3], "/") == 0 ? 0 : strlen(fields[3]);
    if (strncmp(own->group, fields[3], hidden) != 0 || !strchr("/", own->group[hidden]))
        return false;
    own->mount_length = strlen(own->root) + strlen(fields[4]);
    return snprintf(own->folder, sizeof own->folder, "%s%s%s", own->root, fields[4],
                    own->group + hidden) < (int)sizeof own->folder;
}

static bool locate(cgroup *own) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", own->root);
    kernel_file_find(path, take_group, own);
    snprintf(path, sizeof path, "%s/proc/self/mountinfo", own->root);
    return own->group[0] && kernel_file_find(path, take_mount, own);
}

static bool go_up(cgroup *own) {
    char *last = strrchr(own->folder + own->mount_length, '/');
    if (last)
        *last = '\0';
    return last != NULL;
}

enum { FILE_PATH_SIZE = PATH_MAX + 32 };

static size_t number_in(const cgroup *own, const char *file, const char *name, size_t otherwise) {
    char path[FILE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", own->folder, file);
    return kernel_file_number(path, name, otherwise);
}

static size_t free_in(const cgroup *own) {
    // Version 1 writes "no limit" as nearly 2^63. Past memory.high a process all but stops.
    static const struct {
        const char *limit, *other_file, *other_limit, *usage, *active, *inactive;
    } versions[] = {
        {"memory.max", "memory.high", "", "memory.current", "active_file", "inactive_file"},
        {"memory.limit_in_bytes", "memory.stat", "hierarchical_memory_limit",
         "memory.usage_in_bytes", "total_active_file", "total_inactive_file"},
    };
    __auto_type names = &versions[own->version_1];
    size_t limit = min_size(number_in(own, names->limit, "", SIZE_MAX),
                            number_in(own, names->other_file, names->other_limit, SIZE_MAX));
    if (limit >> 62)
        return SIZE_MAX;
    size_t cache = number_in(own, "memory.stat", names->active, 0) +
                   number_in(own, "memory.stat", names->inactive, 0);
    return excess_over(limit, excess_over(number_in(own, names->usage, "", 0), cache));
}

size_t cgroup_free_bytes(const char *root) {
    cgroup own = {root, "memory"};
    size_t least = SIZE_MAX;
    for (bool more = locate(&own); more; more = go_up(&own))
        least = min_size(least, free_in(&own));
    return least;
}

static double cpus_in(const cgroup *own) {
    size_t quota = number_in(own, own->version_1 ? "cpu.cfs_quota_us" : "cpu.max", "", 0);
    if (quota == 0)
        return INFINITY;
    if (own->version_1)
        return (double)quota / (double)number_in(own, "cpu.cfs_period_us", "", 0);
    // cpu.max holds "QUOTA PERIOD", which reads as a name and its value.
    char name[32];
    snprintf(name, sizeof name, "%zu", quota);
    return (double)quota / (double)number_in(own, "cpu.max", name, 0);
}

double cgroup_cpus(const char *root) {
    cgroup own = {root, "cpu"};
    double least = INFINITY;
    for (bool more = locate(&own); more; more = go_up(&own)) {
        double here = cpus_in(&own);
        least = here < least ? here : least;
    }
    return least;
}
