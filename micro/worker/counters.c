#include "worker/counters.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/numbers.h"

uint64_t counter_config(const event *wanted, size_t core_type) {
    return wanted->configs[0] | (uint64_t)wanted->core_pmus[core_type] << 32;
}

int counter_open(const event *wanted, size_t core_type, int leader, bool from_exec) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = wanted->type,
        .config = counter_config(wanted, core_type),
        .config1 = wanted->configs[1],
        .config2 = wanted->configs[2],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .enable_on_exec = leader < 0 && from_exec,
        .inherit = 1,
        .exclude_user = wanted->not_in_user,
        .exclude_kernel = !wanted->in_kernel,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

// A group cannot span PMUs, so each type of core has leaders of its own.
void counters_open(counter_set *set, const event_set *events, bool from_exec) {
    set->count = events->count;
    for (size_t type = 0; type < CORE_TYPES_MAX; type++) {
        int leader = -1;
        for (size_t i = 0; i < set->count; i++) {
            const event *next = &events->items[i];
            leader = next->leads ? -1 : leader;
            int opened = type == 0 || next->core_pmus[type]
                             ? counter_open(next, type, leader, from_exec)
                             : -1;
            set->descriptors[i][type] = opened;
            set->leads[i][type] = leader < 0 && opened >= 0;
            leader = leader < 0 ? opened : leader;
        }
    }
}

void counters_enable(const counter_set *set, bool on) {
    for (size_t i = 0; i < set->count; i++)
        for (size_t type = 0; type < CORE_TYPES_MAX; type++)
            if (set->leads[i][type])
                ioctl(set->descriptors[i][type],
                      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

// Each type's counter is enabled all the time, and runs only while the task is on its cores.
void counters_read(const counter_set *set, event_reading *readings) {
    for (size_t i = 0; i < set->count; i++) {
        event_reading sum = {0}, part;
        for (size_t type = 0; type < CORE_TYPES_MAX; type++) {
            int descriptor = set->descriptors[i][type];
            if (descriptor >= 0 && read(descriptor, &part, sizeof part) == sizeof part)
                sum = (event_reading){sum.value + part.value,
                                      max_size(sum.enabled_ns, part.enabled_ns),
                                      sum.running_ns + part.running_ns};
        }
        readings[i] = sum;
    }
}

void counters_close(counter_set *set) {
    for (size_t i = 0; i < set->count; i++)
        for (size_t type = 0; type < CORE_TYPES_MAX; type++)
            if (set->descriptors[i][type] >= 0)
                close(set->descriptors[i][type]);
    set->count = 0;
}
