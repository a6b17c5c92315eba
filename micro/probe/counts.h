// What a variant's work came to, in events of the processor or of a simulated one.
#pragma once

#include "result/result.h"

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
const event_count *counts_find(const count_list *list, const char *name);

// As a variant's fields in a result.
void counts_write(json_t *fields, const count_list *counts);
