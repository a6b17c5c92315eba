// From the names after --counters to groups that fit the PMU, and from their readings to counts.
#pragma once

#include "probe/counts.h"
#include "probe/processor.h"

typedef struct {
    event_set set;
    text_list missing;  // names that cannot be counted here
    const char *advice; // why not, or NULL
} event_list;

// `names` is a list with commas, or "" for the usual ones.
status events_choose(event_list *chosen, const processor *cpu, const char *names, reason *why);

// Gives an errno, or 0 if the kernel takes these events as one group.
typedef int group_probe(const event *group, size_t count);
group_probe events_probe_kernel;

// Forms the groups, and moves what cannot be counted to `missing`.
void events_fit(event_list *chosen, size_t group_size, group_probe *probe);

// The sum over some batches or runs.
typedef struct {
    event_reading last[EVENTS_MAX], sums[EVENTS_MAX];
    double units, cpu_ns, page_faults, context_switches;
} event_tally;

// What has been counted so far is left out.
void events_begin(event_tally *tally, const event_reading *counted);
void events_add(event_tally *tally, const event_reading *counted, const batch_cost *cost);
// The software events are always there.
void events_conclude(count_list *counts, const event_list *events, const event_tally *tally);
