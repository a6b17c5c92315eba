// The kernel's performance counters. Nothing here calls malloc, so a worker may use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "harness/text.h"

enum { EVENTS_MAX = 16 };

typedef struct {
    const char *name;
    uint32_t type;       // as perf_event_open has it
    uint64_t configs[3]; // likewise
    bool in_kernel, not_in_user;
    bool leads; // it starts a group, which goes on and off the PMU as one
} event;

typedef struct {
    size_t count;
    event items[EVENTS_MAX];
    text_list missing;  // names that cannot be counted here
    const char *advice; // why not, or NULL
} event_list;

typedef struct {
    uint64_t value, enabled_ns, running_ns;
} event_reading;

typedef struct {
    size_t count;
    int descriptors[EVENTS_MAX]; // -1 for one that would not open
    bool leads[EVENTS_MAX];
} counter_set;

// For this thread and every thread and process that it starts from now on. `leader` is -1 for the
// first of a group, which starts switched off. Gives a descriptor, or -1 and sets errno.
int counter_open(const event *wanted, int leader, bool from_exec);

// With `from_exec` they count in each child from its exec on, and need no enabling.
void counters_open(counter_set *set, const event_list *events, bool from_exec);
void counters_enable(const counter_set *set, bool on);
// One that is not open reads as never having run.
void counters_read(const counter_set *set, event_reading *readings);
void counters_close(counter_set *set);
