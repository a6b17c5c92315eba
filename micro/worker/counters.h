// The kernel's performance counters. Nothing here calls malloc, so a worker may use it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EVENTS_MAX = 16, CORE_TYPES_MAX = 3 };

typedef struct {
    const char *name;
    uint32_t type;       // as perf_event_open has it
    uint64_t configs[3]; // likewise
    // On a hybrid processor a counter runs on one type of core, so a generic event has one for each
    // of these PMUs. They end at a 0, and any other event has none.
    uint32_t core_pmus[CORE_TYPES_MAX];
    bool in_kernel, not_in_user;
    bool leads; // it starts a group, which goes on and off the PMU as one
} event;

typedef struct {
    size_t count;
    event items[EVENTS_MAX];
} event_set;

typedef struct {
    uint64_t value, enabled_ns, running_ns;
} event_reading;

typedef struct {
    size_t count;
    int descriptors[EVENTS_MAX][CORE_TYPES_MAX]; // -1 where there is no counter
    bool leads[EVENTS_MAX][CORE_TYPES_MAX];
} counter_set;

// What perf_event_open takes as the event's first config on that type of core.
uint64_t counter_config(const event *wanted, size_t core_type);

// For this thread and every thread and process that it starts from now on. `leader` is -1 for the
// first of a group, which starts switched off. Gives a descriptor, or -1 and sets errno.
int counter_open(const event *wanted, size_t core_type, int leader, bool from_exec);

// With `from_exec` they count in each child from its exec on, and need no enabling.
void counters_open(counter_set *set, const event_set *events, bool from_exec);
void counters_enable(const counter_set *set, bool on);
// Sums over the types of core. One that is not open reads as never having run.
void counters_read(const counter_set *set, event_reading *readings);
void counters_close(counter_set *set);
