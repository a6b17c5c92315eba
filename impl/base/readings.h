// Named figures that a stage hands back beside its result, such as phase times.
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/check.h"
#include "base/clock.h"

enum { READINGS_MAX = 16, READING_NAME_SIZE = 64 };

// It holds no pointer, so it can cross from one process to another.
typedef struct {
    size_t count;
    struct {
        char name[READING_NAME_SIZE];
        double value;
    } items[READINGS_MAX];
} readings;

// The figure of that name, added as zero if it is new. NULL if it does not fit.
static inline double *readings_at(readings *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i].value;
    size_t size = strlen(name) + 1;
    if (list->count == READINGS_MAX || size > READING_NAME_SIZE)
        return NULL;
    memcpy(list->items[list->count].name, name, size);
    list->items[list->count].value = 0;
    return &list->items[list->count++].value;
}

// For a figure that is known to fit.
static inline void readings_add(readings *list, const char *name, double value) {
    double *total = readings_at(list, name);
    CHECK(total);
    *total += value;
}

static inline double readings_total(const readings *list) {
    double total = 0;
    for (size_t i = 0; i < list->count; i++)
        total += list->items[i].value;
    return total;
}

// Those that do not fit are left out.
static inline void readings_merge(readings *list, const readings *more) {
    for (size_t i = 0; i < more->count; i++) {
        double *total = readings_at(list, more->items[i].name);
        if (total)
            *total += more->items[i].value;
    }
}

// Adds the wall time since `*mark` to a phase, unless `phases` is NULL, and moves the mark on.
static inline void readings_lap(readings *phases, const char *name, uint64_t *mark) {
    uint64_t now = clock_wall_ns();
    if (phases)
        readings_add(phases, name, (double)(now - *mark));
    *mark = now;
}
