#include "harness/counters.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int counter_open(const event *wanted, int leader, bool from_exec) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = wanted->type,
        .config = wanted->configs[0],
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

void counters_open(counter_set *set, const event_list *events, bool from_exec) {
    set->count = events->count;
    int leader = -1;
    for (size_t i = 0; i < set->count; i++) {
        set->leads[i] = events->items[i].leads || leader < 0;
        set->descriptors[i] =
            counter_open(&events->items[i], set->leads[i] ? -1 : leader, from_exec);
        if (set->leads[i])
            leader = set->descriptors[i];
    }
}

void counters_enable(const counter_set *set, bool on) {
    for (size_t i = 0; i < set->count; i++)
        if (set->leads[i])
            ioctl(set->descriptors[i], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void counters_read(const counter_set *set, event_reading *readings) {
    for (size_t i = 0; i < set->count; i++)
        if (read(set->descriptors[i], &readings[i], sizeof *readings) != sizeof *readings)
            readings[i] = (event_reading){0};
}

void counters_close(counter_set *set) {
    for (size_t i = 0; i < set->count; i++)
        close(set->descriptors[i]);
    set->count = 0;
}
