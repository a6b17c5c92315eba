// Named figures that a stage hands back beside its result, such as phase times.
#pragma once

#include <stddef.h>
#include <string.h>

#include "base/check.h"
#include "base/clock.h"

typedef struct {
    size_t count;
    struct {
        const char *name; // a literal
        double value;
    } items[16];
} readings;

// Adds to the figure of that name, which starts at zero.
static inline void readings_add(readings *list, const char *name, double value) {
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at].name, name) != 0)
        at++;
    if (at == list->count) {
        CHECK(at < COUNT_OF(list->items));
        list->items[at].name = name;
        list->items[at].value = 0;
        list->count++;
    }
    list->items[at].value += value;
}

static inline double readings_total(const readings *list) {
    double total = 0;
    for (size_t i = 0; i < list->count; i++)
        total += list->items[i].value;
    return total;
}

static inline void readings_merge(readings *list, const readings *more) {
    for (size_t i = 0; i < more->count; i++)
        readings_add(list, more->items[i].name, more->items[i].value);
}

// Adds the wall time since `*mark` to a phase, unless `phases` is NULL, and moves the mark on.
static inline void readings_lap(readings *phases, const char *name, uint64_t *mark) {
    uint64_t now = clock_wall_ns();
    if (phases)
        readings_add(phases, name, (double)(now - *mark));
    *mark = now;
}
