// What a variant's work came to, in events of the processor or of a simulated one.
#pragma once

#include <string.h>

#include "harness/counters.h"

typedef struct {
    const char *name;
    double value; // a unit
    double share; // of the time for which it was counted; below 1 the value is scaled up
} event_count;

// With room for those that are derived or need no PMU.
enum { COUNTS_MAX = EVENTS_MAX + 4 };

typedef struct {
    const char *source; // "simulated", "hardware" or "software"
    size_t count;
    event_count items[COUNTS_MAX];
    text_list missing; // those that were asked for and could not be counted
} count_list;

static inline void counts_add(count_list *list, const char *name, double value, double share) {
    list->items[list->count++] = (event_count){name, value, share};
}

// NULL if it was not counted.
static inline const event_count *counts_find(const count_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}
